"""Turns a picture into lines of text with RapidOCR, whose models come in its package."""

import math
from statistics import median
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps
from rapidocr import RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

from indexer.base.arrays import Array
from indexer.extract.model.layout import Run, lines_of

_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_preprocess_img": False,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    "Det.limit_side_len": 320,
    # A batch is padded to its longest line, and the padding costs as much as text.
    "Rec.rec_batch_num": 1,
    "Rec.rec_img_shape": [3, 48, 48],
}
# Lines can be found in a smaller copy of a picture, and are then read from the picture itself.
_SEARCHED_WIDTH = 800
_LEAST_SCALE = 0.4
_SEARCHED_PIXELS = 4_000_000
_LINE_HEIGHT = 48  # as the model takes it
_SQUEEZE = 0.8  # a line that is made this much narrower is read as well, and sooner
_LEAST_CONFIDENCE = 0.5
_VOTING_LINES = 5
_MARGIN = 0.2  # of a line's height, which its box adds at each end
_REDNESS = 40  # by which the red channel of a seal's ink outshines the green
_DARK = 110  # in the red channel
_SEAL_SIDES = 0.07, 0.5  # the least and the most, as shares of a page's width


class Recognizer:
    def __init__(self) -> None:
        cv2.setNumThreads(1)
        self._engine: Any = RapidOCR(params=_SETTINGS)
        # The models load when first used, and no picture is to be blamed if one cannot.
        blank = np.full((_LINE_HEIGHT, _LINE_HEIGHT, 3), 255, np.uint8)
        self._find_lines(blank)
        self._engine.recognize_txt(self._engine.cls_and_rotate([blank])[0])

    def read(self, picture: Image.Image) -> str:
        """Return the lines of a picture, which may be skewed, on its side or upside down."""
        pixels = _on_white(picture)
        _erase_seals(pixels)
        boxes = self._find_lines(pixels)
        if sum(_width(box) - _height(box) for box in boxes) < 0:
            pixels = np.ascontiguousarray(np.rot90(pixels))
            boxes = self._find_lines(pixels)
        if not boxes:
            return ""
        longest = sorted(boxes, key=_width)[-_VOTING_LINES:]
        if self._is_upside_down([get_rotate_crop_image(pixels, box) for box in longest]):
            pixels = np.ascontiguousarray(pixels[::-1, ::-1])
            corner = np.array(pixels.shape[1::-1], np.float32)
            boxes = [np.roll(corner - box, 2, axis=0) for box in boxes]
        slope = median(math.atan2(*(box[1] - box[0])[::-1]) for box in longest)
        found = self._engine.recognize_txt([_line(pixels, box) for box in boxes])
        runs = [
            _run(box, slope, text.strip())
            for box, text, confidence in zip(boxes, found.txts, found.scores, strict=True)
            if confidence >= _LEAST_CONFIDENCE and text.strip()
        ]
        return "\n".join(lines_of(runs, in_drawing_order=False))

    def _find_lines(self, pixels: Array) -> list[Array]:
        """Return the four corners of each line, clockwise from the top left."""
        height, width = pixels.shape[:2]
        scale = max(_SEARCHED_WIDTH / min(height, width), _LEAST_SCALE)
        scale = min(scale, 1, math.sqrt(_SEARCHED_PIXELS / (height * width)))
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        boxes = self._engine(small, use_det=True, use_cls=False, use_rec=False).boxes
        return [] if boxes is None else list((boxes / scale).astype(np.float32))

    def _is_upside_down(self, lines: list[Array]) -> bool:
        """The model that tells is sometimes wrong, so the lines are then read both ways."""
        starts = [line[:, : 8 * len(line)] for line in lines]
        verdicts = self._engine.cls_and_rotate(starts)[1].cls_res
        if sum(label == "180" for label, _ in verdicts) * 2 < len(lines):
            return False
        turned = [np.ascontiguousarray(start[::-1, ::-1]) for start in starts]
        upright, inverted = (
            sum(self._engine.recognize_txt(each).scores) for each in (starts, turned)
        )
        return bool(inverted > upright)


def _on_white(picture: Image.Image) -> Array:
    """Return the pixels as a browser shows them, in OpenCV's order: blue, green, red."""
    picture = ImageOps.exif_transpose(picture)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(
            Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
        )
    return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[..., ::-1])


def _erase_seals(pixels: Array) -> None:
    """Show what is under a red seal by red light alone. A red letterhead stays as it is."""
    green, red = pixels[..., 1], pixels[..., 2]
    is_red = (cv2.subtract(red, green) > _REDNESS).astype(np.uint8)
    if not is_red.any():
        return
    page = min(is_red.shape)
    reach = np.ones((page // 100 + 1,) * 2, np.uint8)  # over the gaps that text makes in a ring
    shapes = cv2.connectedComponentsWithStats(cv2.dilate(is_red, reach))[2][1:]
    least, most = (share * page for share in _SEAL_SIDES)
    for left, top, width, height, _ in shapes.tolist():
        if least < min(width, height) and max(width, height) < most:
            area = np.s_[top : top + height, left : left + width]
            if is_red[area].mean() < 0.5 and (red[area] < _DARK).mean() > 0.003:
                pixels[area] = red[area][..., None].copy()


def _line(pixels: Array, box: Array) -> Array:
    line: Array = get_rotate_crop_image(pixels, box)
    width = max(round(line.shape[1] / line.shape[0] * _LINE_HEIGHT * _SQUEEZE), _LINE_HEIGHT // 2)
    return cv2.resize(line, (width, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)


def _run(box: Array, slope: float, text: str) -> Run:
    """Place a line as it would stand if the page were straight."""
    x, y = map(float, box.mean(axis=0))
    middle = x * math.cos(slope) + y * math.sin(slope)
    baseline = y * math.cos(slope) - x * math.sin(slope)
    size = max(_height(box), 1)
    half = _width(box) / 2 - _MARGIN * size
    return Run(baseline, middle - half, middle + half, size, text)


def _width(box: Array) -> float:
    return math.dist(box[0], box[1])


def _height(box: Array) -> float:
    return math.dist(box[0], box[3])
