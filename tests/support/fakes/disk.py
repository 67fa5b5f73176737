"""A block device in a file, whose power can be cut in the middle of a write."""


class PowerCut(BaseException):
    pass


class Disk:
    def __init__(self, path, block_bytes):
        self.file = open(path, "r+b")  # noqa: SIM115
        self.block_bytes = block_bytes
        self.writes, self.cut_at = 0, None

    def readblocks(self, block, buffer, offset=0):
        self.file.seek(block * self.block_bytes + offset)
        self.file.readinto(buffer)

    def writeblocks(self, block, buffer, offset=0):
        self.file.seek(block * self.block_bytes + offset)
        self.writes += 1
        if self.cut_at is None or self.writes < self.cut_at:
            self.file.write(buffer)
            return
        if self.writes == self.cut_at:
            self.file.write(buffer, len(buffer) // 2)
        raise PowerCut  # and nothing more is written, whatever runs on the way out

    def ioctl(self, operation, block):
        if operation == 6:
            self.writeblocks(block, b"\xff" * self.block_bytes)
        if operation == 4:
            return self.file.seek(0, 2) // self.block_bytes
        return self.block_bytes if operation == 5 else 0
