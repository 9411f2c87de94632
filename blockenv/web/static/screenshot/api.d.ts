// The public interface of the screenshot reader. The compiler holds index.js to it.

/** Rows of RGBA bytes, such as an ImageData. */
export interface Pixels {
  width: number;
  height: number;
  data: ArrayLike<number>;
}

export interface Reading {
  /** The number of cells on a side of the board. */
  size: number;
  /** Rows of `#` and `.`. */
  board: string[];
  /** Three pictures such as `##/#.`, with null for a used slot. */
  tray: (string | null)[];
  /** Cells that the player should check. */
  doubtful: [row: number, col: number][];
  /** Slots that the player should check. */
  doubtfulSlots: number[];
}

export interface Options {
  /** The board sizes to consider. */
  sizes?: number[];
}

/**
 * The position in a picture's file. Rejects with a RangeError, worded for a player, if the file is not a
 * picture, is over 40 megapixels, or shows no board of these sizes.
 */
export function readScreenshot(blob: Blob, options?: Options): Promise<Reading>;

/** The same for pixels. It needs no DOM, so it runs in Node and in workers. */
export function readPixels(pixels: Pixels, options?: Options): Reading;
