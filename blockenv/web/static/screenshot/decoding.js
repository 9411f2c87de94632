/** @import { Pixels } from "./picture.js" */

const MOST_PIXELS = 40_000_000;
/** A larger picture is shrunk to this many pixels as it is drawn: phones refuse a very large canvas. */
const DRAWN_PIXELS = 4_000_000;

/**
 * Throws a RangeError if a picture is too large to read.
 * @param {{ width: number, height: number }} picture
 */
export function checkSize({ width, height }) {
  if (width * height > MOST_PIXELS) {
    throw new RangeError(
      `This picture is ${width}×${height}, which is over ${MOST_PIXELS / 1e6} megapixels. Use a smaller one.`,
    );
  }
}

/**
 * The pixels of a picture's file. An image element knows its size before it decodes anything, so too large
 * a picture is refused at once.
 * @param {Blob} blob
 * @returns {Promise<Pixels>}
 */
export async function decode(blob) {
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  try {
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () =>
        reject(new RangeError("This file is not a picture that the browser can open. Use a PNG or a JPEG."));
    });
    checkSize(image);
    const scale = Math.min(1, Math.sqrt(DRAWN_PIXELS / (image.width * image.height)));
    const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale) || 1);
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
