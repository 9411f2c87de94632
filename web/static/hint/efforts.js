/**
 * How many positions one sweep keeps, for each set of slots that may be left.
 * @typedef {object} Budget
 * @property {number[]} shortlists after a first move, a second, and the tray's last
 * @property {number[]} beams after a first move and a second
 */

/**
 * Each effort's sweeps. Python fills in its own as it serves or exports this file.
 * @type {Record<string, Budget[]>}
 */
export const EFFORTS = {};
