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
  /** For each slot a picture such as `##/#.`, with null for a used slot. */
  tray: (string | null)[];
  /** Cells that the player should check. */
  doubtful: [row: number, col: number][];
  /** Slots that the player should check, including any that reads as used but has something in it. */
  doubtfulSlots: number[];
  /** How many pieces were seen besides those in `tray`. If there are any, every slot is doubtful. */
  extraPieces: number;
  /** Whether the picture's edge cuts off some of the tray. If it does, every slot is doubtful. */
  trayCutOff: boolean;
  /** The box around the board and the pieces, as fractions of the picture's width and height. */
  bounds: { left: number; top: number; width: number; height: number };
}

export interface Options {
  /** The board sizes to consider. */
  sizes?: number[];
  /** The number of slots in the tray, from 1 to 4. The default is 3. */
  traySize?: number;
}

/**
 * Return the position in a picture's file. Rejects with a RangeError, worded for a player, if the file is not
 * a picture, is over 40 megapixels, or shows no whole board of these sizes.
 */
export function readScreenshot(blob: Blob, options?: Options): Promise<Reading>;

/** The same for pixels. It needs no DOM, so it runs in Node and in workers. */
export function readPixels(pixels: Pixels, options?: Options): Reading;
