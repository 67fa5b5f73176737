"""An overhead camera's frames, turned into the positions of the ball and the robots."""

from importlib.util import find_spec

from ..errors import UserError

if not (find_spec("cv2") and find_spec("tomlkit")):
    raise UserError('Vision is an extra. In the project\'s folder, type: pip install ".[vision]"')
