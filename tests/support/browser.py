import shutil
from contextlib import contextmanager
from itertools import combinations

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]


@contextmanager
def chromium(*arguments):
    path = shutil.which("chromium")
    assert path, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *arguments])


@contextmanager
def visiting(browser):
    """Yields a function that opens an address. Afterwards, checks that the page asked for nothing
    outside that address, and had no errors."""
    trouble = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: trouble.append(error))

        def visit(url):
            page.on("request", lambda sent: sent.url.startswith(url) or trouble.append(sent.url))
            page.goto(url)
            return page

        yield visit
    assert not trouble


SCREENS = {"phone": (390, 664), "sideways": (844, 340), "laptop": (1366, 650), "desk": (1920, 1000)}
LAYOUT_FAULTS = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);  // for plots to be redrawn
    const faults = [], box = (node) => node.getBoundingClientRect();
    for (const node of document.querySelectorAll("body *")) {
        if (!node.checkVisibility({ visibilityProperty: true }) || !box(node).width) continue;
        const fault = (what) => faults.push(`${what}: ${node.outerHTML.slice(0, 90)}`);
        const style = getComputedStyle(node), { left, right, width, height } = box(node);
        const hasText = [...node.childNodes].some((one) => one.nodeType === 3 && one.data.trim());
        const scale = hasText && node.getScreenCTM ? node.getScreenCTM().a : 1;
        if (hasText && scale * parseFloat(style.fontSize) < 10.99) fault("small text");
        if (node.matches("button, select, input") && Math.min(width, height) < 44) fault("small");
        if (!node.closest("#stage") && (left < -1 || right > innerWidth + 1)) fault("off screen");
        const scrolls = ["auto", "scroll"].includes(style.overflowX);
        if (scrolls && node.scrollWidth > node.clientWidth + 1) fault("scrolls sideways");
    }
    return faults;
}"""


def check_layout(page, *together):
    """On every screen, all can be read and pressed, and nothing is hidden to one side. The elements
    that `together` selects are in view at once, and none of them covers another."""
    usual = page.viewport_size
    for screen, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(LAYOUT_FAULTS) == [], screen
        page.evaluate("scrollTo(0, 0)")
        boxes = {name: page.locator(name).bounding_box() for name in together}
        for name, box in boxes.items():
            assert box["y"] + box["height"] <= height, f"{name} is below the fold of a {screen}"
        for (name, one), (other_name, other) in combinations(boxes.items(), 2):
            assert not _overlap(one, other), f"{name} and {other_name} overlap on a {screen}"
    page.set_viewport_size(usual)


def _overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )
