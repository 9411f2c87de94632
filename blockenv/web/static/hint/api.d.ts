// The public interface of the hint. The compiler holds index.js and worker.js to it.

export type Goal = "safe" | "points";
export type Effort = "quick" | "normal" | "deep";
export type Cell = [row: number, col: number];

export interface Position {
  /** The game's name, which chooses the weights if none are given. */
  game?: string | { name: string };
  /** Rows of `#` (filled) and `.` (empty), or of numbers, where 0 is empty. */
  board: (string | (number | boolean)[])[];
  /** Pictures such as `##/#.`, lists of rows, ids or matrices of 0 and 1. Null and missing slots are used. */
  tray: (string | string[] | number | (number | boolean)[][] | null)[];
  /** In rules that have one: the pieces that will refill the tray, in order, written as slots are. */
  preview?: Position["tray"];
  streak?: number;
  /** How many moves with no clear the streak can still survive. */
  grace?: number;
  /** Chooses the goal if the options name none. It may not differ from theirs. */
  goal?: Goal;
}

/** Put the piece in `slot` with the top-left corner of its bounding box at `row`, `col`. */
export interface Move {
  slot: number;
  row: number;
  col: number;
  /** Only in rules with turning: the clockwise quarter turns, 0 to 3, that the piece gets first. */
  turn?: number;
  /** The move's number: ((turn × the tray's size + slot) × size + row) × size + col. */
  action: number;
  /** The cells that the piece covers. */
  cells: Cell[];
}

/** Another good first move, with the risk and the points of the best plan found that starts with it. */
export interface Alternative extends Move {
  risk: number | null;
  points: number;
}

/** The move to play now, and what there is to say about it. */
export interface Advice extends Move {
  /**
   * The moves that following the hint plays, to the end of the tray; this one is first. With a refill it covers
   * up to five pieces in view, and only its first move is advice, so ask again after each move.
   */
  plan: Move[];
  /** What the whole plan scores. */
  points: number;
  /** Whether the plan places every piece. If not, no plan does, though a refill may yet save the game. */
  whole: boolean;
  /**
   * Of the board that the plan leaves: 1 if the tray is lost, and null if the weights cannot tell. With a refill it
   * is the chance that the pieces in view soon cannot all be placed, which overstates the chance of losing.
   */
  risk: number | null;
  /** Up to three. */
  alternatives: Alternative[];
  reason: string;
  /** Whether the tray or the preview holds a piece from outside the bag. */
  approximate: boolean;
  goal: Goal;
  /** Whether the networks are borrowed from another game. `risk` is then null, or 1. */
  untrained: boolean;
}

/** Of the best plan that starts with some move. */
export interface Rating {
  /** 1 if the move loses the tray, and null if the weights cannot tell. */
  risk: number | null;
  /** Higher is better for the goal. Only differences between the moves of one position mean anything. */
  worth: number;
}

/** How a move compares with the hint's. */
export interface Judgement {
  /** The hint for the same position. */
  advice: Advice;
  /** Of the best plan that starts with the move; null if the weights cannot tell. */
  risk: number | null;
  /** Above 0 for a mistake, and higher for a worse one: the risk added under `safe`, else the worth lost. */
  loss: number;
  /** Whether the tray could be placed whole before the move and not after it, which is worse than any `loss`. */
  lost_tray: boolean;
}

export interface Options {
  /** By default `normal`. */
  effort?: Effort;
  /** By default `safe`. */
  goal?: Goal;
}

/** All throw a RangeError that names the mistake in a malformed position. */
export interface Hint {
  /** Advice, or null if no move is legal. */
  (position: Position): Advice | null;
  /** Rate a legal move, given by its action number. */
  after(position: Position, action: number): Rating;
  /** Compare a legal move with the hint's. */
  judge(position: Position, action: number): Judgement;
}

/**
 * Advice for a position, or null if no move is legal. The weights are loaded once.
 * @param weights a checkpoint's address; by default the one that was exported for `position.game`
 */
export function hint(position: Position, weights?: string | URL, options?: Options): Promise<Advice | null>;

/**
 * A function that gives advice with no `await`.
 * @param weights an exported game's name, or a checkpoint's address or bytes; in Node also its path
 */
export function loadHint(weights: string | URL | ArrayBuffer | Uint8Array, options?: Options): Promise<Hint>;

/** What the worker takes. With `after` or `judge`, an action number, it does that in place of advising. */
export interface WorkerRequest extends Options {
  id?: unknown;
  position: Position;
  weights?: string;
  after?: number;
  judge?: number;
}

export type WorkerAnswer = { id: unknown } & (
  { advice: Advice | null } | { after: Rating } | { judgement: Judgement } | { error: string }
);
