// Reading a position's JSON form as Python does. `tests/reading_cases.json` holds the two equal.

import { asText, listed, markOf, marks, parsePiece } from "./piece.js";

/** @import { Rules } from "./rules.js" */

const KEYS = ["game", "board", "tray", "preview", "streak", "grace", "goal"];

/** Other programs' names for our keys. Skipping one would give advice for another position. */
const OTHER_NAMES = {
  streak: ["combo", "chain", "multiplier", "current_streak"],
  game: ["rules", "preset", "variant", "mode"],
  preview: ["next", "next_piece", "next_pieces", "upcoming"],
};

/** The rules that other block puzzles have and ours lack, and the keys that ask for them. */
const MISSING_RULES = {
  "hold slot": ["hold", "held", "hold_slot", "parking", "stash", "reserve"],
  "gems, bombs or gravity": ["gems", "bombs", "gravity"],
  "move limit": ["move_limit", "moves_left"],
};

/** The keys by which a position says whether its pieces may turn. */
const TURNING_NAMES = ["turning", "rotation", "rotate", "allow_rotation"];

const NO = ["false", "no", "off"];
const OFF = ["", "-", "0", "none", "null", ...NO];
const USED_SLOT = ["", "-", "--", "–", "—", "−", ".", "_", "none", "null"];

/**
 * Return the parts of a position that comes from outside, or throw a RangeError that names the mistake.
 * An empty tray and full lines are allowed, since a position that is being set up may have them.
 * @param {Rules} rules
 * @param {unknown} data
 */
export function readPosition(rules, data) {
  const { board, skipped, ...given } = readKeys(data, rules);
  const cells = readBoard(rules, board);
  const streak = readCount("streak", given.streak, rules.highestStreak) ?? 0;
  const grace = readCount("grace", given.grace, rules.highestGrace);
  if (grace && !streak) throw new RangeError("with no streak the grace is 0; give the streak too");
  const tray = readSlots(rules, "tray", rules.traySize, given.tray, board);
  const places = readSlots(rules, "preview", rules.preview, given.preview ?? [], board);
  const preview = places.filter((piece) => piece !== null);
  if (places.slice(0, preview.length).includes(null)) {
    throw new RangeError("the preview has a gap; list its pieces in order, from the next one");
  }
  if (preview.length > 0 && tray.includes(null)) {
    throw new RangeError("a slot of the tray is used, but the preview's first piece would have refilled it");
  }
  return { board: cells, tray, preview, streak, grace, skipped };
}

/**
 * Return the value of each of `KEYS` that is given, in any letter case, inside or beside a `position` key.
 * `skipped` lists the other keys. Throw a RangeError if skipping one would change the position.
 * @param {any} data
 * @param {Rules} [rules] without them, keys that speak of turning or a preview are not checked
 * @returns {Record<string, any> & { skipped: string[] }}
 */
export function readKeys(data, rules) {
  if (!isObject(data)) throw new RangeError("a position is an object with a board and a tray");
  const isInner = (/** @type {[string, unknown]} */ [key, value]) =>
    nameOf(key) === "position" && isObject(value);
  const beside = Object.entries(data);
  const inside = beside.filter(isInner).flatMap(([, position]) => Object.entries(position));
  /** @type {Record<string, any>} */
  const found = {};
  const others = [];
  for (const [key, value] of [...beside.filter((entry) => !isInner(entry)), ...inside]) {
    const name = nameOf(key);
    if (!KEYS.includes(name)) others.push({ key, value });
    else if (value !== null && value !== undefined) {
      if ((found[name] ??= value) !== value && JSON.stringify(found[name]) !== JSON.stringify(value)) {
        throw new RangeError(`${name} is given twice`);
      }
    }
  }
  if (rules?.preview === 0 && "preview" in found) {
    others.push({ key: "preview", value: found.preview });
    delete found.preview;
  }
  // Only rules that have a preview can miss one.
  const missing = KEYS.filter((name) => !(name in found) && (name !== "preview" || rules?.preview));
  const entries = others.flatMap(({ key, value }) => (nameOf(key) === "id" ? [] : withNested(key, value, 4)));
  for (const [key, value] of entries) {
    checkSkippable(key, value, missing);
    if (rules) checkAgrees(key, value, rules);
  }
  return { ...found, skipped: others.map(({ key }) => key) };
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !listed(value);

/** @param {string} key such as `movesLeft`, whose name is `moves_left` */
const nameOf = (key) =>
  KEYS.includes(key)
    ? key
    : key
        .trim()
        .replace(/([a-z])([A-Z])/g, "$1_$2")
        .replace(/[\s-]+/g, "_")
        .toLowerCase();

/**
 * Return a key with its value, and those in the objects inside that, down to `depth` levels.
 * @type {(key: string, value: any, depth: number) => [string, unknown][]}
 */
function withNested(key, value, depth) {
  const inner = depth > 0 && isObject(value) ? Object.entries(value) : [];
  return [[key, value], ...inner.flatMap((entry) => withNested(...entry, depth - 1))];
}

/** @param {unknown} value */
function isOff(value) {
  if (typeof value === "string") return OFF.includes(value.trim().toLowerCase());
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

/**
 * Throw if skipping this key would lose a rule, or a key that is otherwise missing.
 * @param {string} key
 * @param {unknown} value
 * @param {string[]} missing
 */
function checkSkippable(key, value, missing) {
  if (isOff(value)) return;
  const name = nameOf(key);
  const lookUp = (/** @type {Record<string, string[]>} */ table) =>
    Object.keys(table).find((each) => table[each].includes(name));
  const [rule, ours] = [lookUp(MISSING_RULES), lookUp(OTHER_NAMES)];
  if (rule) throw new RangeError(`"${key}" is not supported: these rules have no ${rule}`);
  if (ours && missing.includes(ours)) throw new RangeError(`"${key}" is not read; give it as "${ours}"`);
  if (missing.includes(name)) {
    throw new RangeError(`${name} is inside something else, where it is not read; give it beside the board`);
  }
}

/**
 * Throw if a skipped key disagrees with the rules on whether there is turning or a preview.
 * @param {string} key
 * @param {unknown} value
 * @param {Rules} rules
 */
function checkAgrees(key, value, { turning, preview }) {
  const name = nameOf(key);
  if (TURNING_NAMES.includes(name) && turning) {
    if (value === false || (typeof value === "string" && NO.includes(value.trim().toLowerCase()))) {
      throw new RangeError(`"${key}" is off, but these rules have turning; give a game that has none`);
    }
  } else if (TURNING_NAMES.includes(name) && !isOff(value)) {
    throw new RangeError(`"${key}" is set, but these rules have no turning; a rules file can turn it on`);
  } else if (["preview", ...OTHER_NAMES.preview].includes(name) && !preview && !isOff(value)) {
    throw new RangeError(`"${key}" is set, but these rules have no preview; a rules file can add one`);
  }
}

/**
 * Return 1 for each filled cell, row by row. A number in a row is a colour, and 0 is empty.
 * @param {Rules} rules
 * @param {unknown} board
 */
function readBoard({ size }, board) {
  const given = typeof board === "string" ? board.trim().split(/[/\n]/) : (listed(board) ?? []);
  const rows = given.map((row) => (typeof row === "string" ? [...marks(row)] : (listed(row) ?? [])));
  const cells = rows.flat().map((cell) => (Number.isInteger(cell) && cell > 0 ? "#" : markOf(cell)));
  if (rows.length !== size || rows.some((row) => row.length !== size) || cells.includes("?")) {
    throw new RangeError(`the board must be ${size} rows of ${size} cells, each "#" or ".", or 1 or 0`);
  }
  return new Uint8Array(cells.map((mark) => Number(mark === "#")));
}

/**
 * Return a piece or null for each slot of a tray or a preview. Slots left off the end are used.
 * @param {Rules} rules
 * @param {string} what
 * @param {number} length
 * @param {unknown} given
 * @param {Iterable<unknown>} board as it was given, which shows whether things are drawn in digits
 */
function readSlots(rules, what, length, given, board) {
  const slots = listed(given)?.map((slot) =>
    typeof slot === "string" && isId(slot.trim()) ? slot.trim() : slot,
  );
  if (!slots || slots.length > length) {
    throw new RangeError(`the ${what} must be a list of up to ${length} ${length === 1 ? "slot" : "slots"}`);
  }
  /** @param {unknown} text */
  function isId(text) {
    return typeof text === "string" && /^\d{1,3}$/.test(text) && Number(text) < rules.bag.length;
  }
  const inDigits = [...slots, ...board].some(
    (each) => typeof each === "string" && !isId(each) && /[01]/.test(each),
  );
  for (const text of slots.filter(isId)) {
    if (!/^(1|1[01]?1)$/.test(text) || !(inDigits || rules.bag[Number(text)].picture === marks(text))) {
      throw new RangeError(`${text} could be a piece's id or its picture; draw the piece, as in ##/#.`);
    }
  }
  return Array.from({ length }, (_, slot) => readSlot(rules, slots[slot]));
}

/**
 * @param {Rules} rules
 * @param {unknown} slot a matrix of zeros is a used slot, as in an observation
 */
function readSlot(rules, slot) {
  const known =
    typeof slot === "number" ? rules.bag[slot] : rules.bag.find(({ picture }) => picture === slot);
  if (known) return known;
  if (typeof slot === "string")
    return USED_SLOT.includes(slot.trim().toLowerCase()) ? null : parsePiece(slot);
  return slot === null || slot === undefined || /^[./]*$/.test(marks(asText(slot))) ? null : parsePiece(slot);
}

/**
 * Return a streak or a grace, which may be text, or undefined if it is left out.
 * @param {string} key
 * @param {any} given
 * @param {number} highest
 * @returns {number | undefined}
 */
function readCount(key, given, highest) {
  const count =
    typeof given === "string" ? Number(/^\+?(\d{1,9})([.,]00?)?$/.exec(given.trim())?.[1]) : given;
  if (count !== undefined && (!Number.isInteger(count) || count < 0 || count > highest)) {
    throw new RangeError(`the ${key} must be a whole number from 0 to ${highest}`);
  }
  return count;
}
