"""Draws noisy.png, the example image, into this folder."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

sky = np.linspace((70, 120, 200), (245, 205, 160), 720)[:, None].repeat(960, axis=1)
canvas = Image.fromarray(sky.astype(np.uint8))
draw = ImageDraw.Draw(canvas)
draw.ellipse((660, 190, 820, 350), fill=(250, 235, 180))
draw.polygon(
    [(0, 560), (210, 290), (380, 470), (540, 350), (960, 600), (960, 720), (0, 720)], fill=(85, 90, 115)
)
draw.rectangle((0, 590, 960, 720), fill=(45, 95, 125))
draw.polygon([(300, 620), (470, 620), (445, 660), (325, 660)], fill=(140, 60, 40))
draw.polygon([(375, 440), (375, 610), (470, 610)], fill=(240, 238, 230))
draw.text((50, 40), "sparsesr", fill=(245, 245, 245), font=ImageFont.load_default(120))
small = np.asarray(canvas.resize((192, 144), Image.Resampling.BICUBIC))
noisy = small + 10 * np.random.default_rng(0).standard_normal(small.shape)
Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8)).save(Path(__file__).with_name("noisy.png"))
