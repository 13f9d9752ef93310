// FCM, CA, AFCC and SCAPC in the plane, step for step as in mlssl_lib/clustering/_loop.py.
// They minimise J = F + alpha P - beta sum_k N_k^2. U and D hold u_ik and d_ik^2 at [i * K + k].

/**
 * @typedef {object} Settings
 * @property {"FCM"|"CA"|"AFCC"|"SCAPC"} method
 * @property {boolean} compete Whether AFCC and SCAPC find the number of clusters. CA always does.
 * @property {number} alpha SCAPC's, in mean squared distances. AFCC uses n / M.
 * @property {number} eta0
 * @property {boolean} clip Whether to update all rows at once and clip, not to update exactly.
 *
 * @typedef {object} Step
 * @property {number} t The iteration, from 1. The start and the warm-up come before it.
 * @property {number[]} alive For each cluster, the position of its starting centre.
 * @property {number[][]} mu
 * @property {Float64Array} U
 * @property {number[]} N
 * @property {Float64Array} outside For each row, how far its raw update went outside [0, 1].
 * @property {number} J As the sweep began, like the library's history_. So are the weights.
 * @property {number} alpha
 * @property {number} eta
 */

const WARM_UP = 5;
const MAX_ITER = 300;
const TOL = 1e-4;
const FLOOR = 1e-12;
const T0 = 30;
const TAU = 30;
export const MIN_SHARE = 0.05;

export const competes = ({ method, compete }) => method === "CA" || (method !== "FCM" && compete);
export const usesPairs = ({ method }) => method === "AFCC" || method === "SCAPC";

/**
 * @param {number[][]} X At least one row.
 * @param {number[][]} pairs Each is [i, j, 1] for a must-link, or [i, j, 0] for a cannot-link.
 * @param {number[][]} init The starting centres.
 * @param {Settings} settings
 * @returns {{steps: Step[], objective: number, settled: boolean}} `objective` is F + alpha P at the end.
 */
export function fuzzy(X, pairs, init, settings) {
  const { method, eta0 } = settings;
  const [n, M, competing] = [X.length, usesPairs(settings) ? pairs.length : 0, competes(settings)];
  const partition = new Partition(X, M ? pairs : [], init, settings.clip && method !== "FCM");
  const weigh = ({ F, squares }) => (!M ? 0 : ((method === "AFCC" ? n / M : settings.alpha) * F) / squares);
  const steps = [];

  const warmUp = competing || M ? WARM_UP : 0;
  for (let t = -warmUp; t <= 0; t++) {
    if (steps.length) partition.updateCentres();
    const { F } = partition.measure();
    partition.updateMemberships(0, 0);
    steps.push({ t, J: steps.length ? F : partition.measure().F, alpha: 0, eta: 0, ...partition.copy() });
  }

  let settled = false;
  for (let t = 0; t < MAX_ITER && !settled; t++) {
    partition.updateCentres();
    const terms = partition.measure();
    const { F, P, competition } = terms;
    const decay = Math.exp(-Math.abs(t - T0) / TAU);
    const eta = !competing || partition.K <= 2 || (t > T0 && decay < 0.01) ? 0 : eta0 * decay;
    const alpha = weigh(terms);
    const beta = (eta * (method === "AFCC" ? F + alpha * P : F)) / competition;
    const change = partition.updateMemberships(alpha, beta);
    const discarded = competing && partition.discardSmallest();
    steps.push({ t: t + 1, J: F + alpha * P - beta * competition, alpha, eta, ...partition.copy() });
    settled = change < TOL && eta === 0 && !discarded;
  }
  const end = partition.measure();
  return { steps, objective: end.F + weigh(end) * end.P, settled };
}

class Partition {
  constructor(X, pairs, init, clip) {
    Object.assign(this, { clip, n: X.length, K: init.length });
    [this.x, this.y] = [0, 1].map((axis) => Float64Array.from(X, (point) => point[axis]));
    this.floor = FLOOR * (variance(this.x) + variance(this.y) || 1);
    this.mu = init.map((centre) => [...centre]);
    this.alive = [...init.keys()];
    [this.U, this.D] = [0, 0].map(() => new Float64Array(this.n * this.K));
    [this.c, this.p, this.width, this.u] = [0, 0, 0, 0].map(() => new Float64Array(this.K));
    this.outside = new Float64Array(this.n);
    this.N = columnSums(this.U, this.K);

    // A sweep takes the rows in the library's order, which is by a greedy colouring of the pairs.
    [this.must, this.cannot] = [X.map(() => []), X.map(() => [])];
    for (const [i, j, same] of pairs) {
      (same ? this.must : this.cannot)[i].push(j);
      (same ? this.must : this.cannot)[j].push(i);
    }
    const colours = [];
    for (let i = 0; i < this.n; i++) {
      const taken = [...this.must[i], ...this.cannot[i]].map((j) => colours[j]);
      for (colours[i] = 0; taken.includes(colours[i]); ) colours[i]++;
    }
    this.order = [...X.keys()].sort((i, j) => colours[i] - colours[j]);
    this.linked = this.order.filter((i) => this.must[i].length + this.cannot[i].length);
  }

  /** The link costs c_ik of row i. The next call overwrites them. */
  linkCost(i, U) {
    const { K, c } = this;
    const must = this.must[i];
    const cannot = this.cannot[i];
    for (let k = 0; k < K; k++) c[k] = 0;
    for (let p = 0; p < must.length; p++) {
      const j = must[p] * K;
      for (let k = 0; k < K; k++) c[k] += 1 - U[j + k];
    }
    for (let p = 0; p < cannot.length; p++) {
      for (let k = 0, j = cannot[p] * K; k < K; k++) c[k] += U[j + k];
    }
    return c;
  }

  /** Move each centre to its mean under w = u^2. */
  updateCentres() {
    const { n, K, U, x, y } = this;
    const sums = new Float64Array(3 * K);
    for (let i = 0; i < n; i++) {
      for (let k = 0; k < K; k++) {
        const w = U[i * K + k] * U[i * K + k];
        sums[3 * k] += w;
        sums[3 * k + 1] += w * x[i];
        sums[3 * k + 2] += w * y[i];
      }
    }
    this.mu = this.mu.map((old, k) => (sums[3 * k] > 1e-12 ? [1, 2].map((a) => sums[3 * k + a] / sums[3 * k]) : old));
  }

  /** Bring D up to date with the centres, and return the parts of the objective. */
  measure() {
    const { n, K, U, D, x, y, floor } = this;
    let F = 0;
    let P = 0;
    let squares = 0;
    for (let k = 0; k < K; k++) {
      const centre = this.mu[k];
      for (let i = 0, at = k; i < n; i++, at += K) {
        const dx = x[i] - centre[0];
        const dy = y[i] - centre[1];
        D[at] = Math.max(dx * dx + dy * dy, floor);
        squares += U[at] * U[at];
        F += U[at] * U[at] * D[at];
      }
    }
    for (const i of this.linked) {
      const c = this.linkCost(i, U);
      for (let k = 0; k < K; k++) P += (U[i * K + k] * c[k]) / 2;
    }
    return { F, P, squares, competition: this.N.reduce((total, N) => total + N * N, 0) };
  }

  /** Sweep over the rows at the linear cost p = alpha c - 2 beta N. Return the largest change. */
  updateMemberships(alpha, beta) {
    const { n, K, D, p, u, width, order, clip } = this;
    const { N, U: old } = this;
    const U = old.slice();
    const outside = new Float64Array(n);
    let change = 0;
    for (let place = 0; place < n; place++) {
      const i = order[place];
      const c = this.linkCost(i, clip ? old : U);
      for (let k = 0; k < K; k++) {
        p[k] = alpha * c[k] - 2 * beta * N[k];
        width[k] = 0.5 / D[i * K + k];
      }
      let dry = rawUpdate(K, p, width, u);
      if (dry) for (let k = 0; k < K; k++) outside[i] = Math.max(outside[i], -u[k], u[k] - 1);
      while (dry && !clip) dry = rawUpdate(K, p, width, u); // water-filling
      let total = 0;
      for (let k = 0; k < K; k++) total += u[k] = u[k] < 0 ? 0 : u[k] > 1 ? 1 : u[k];
      for (let k = 0; k < K; k++) {
        U[i * K + k] = u[k] / total;
        const moved = Math.abs(U[i * K + k] - old[i * K + k]);
        if (moved > change) change = moved;
      }
    }
    Object.assign(this, { U, outside, N: columnSums(U, K) });
    return change;
  }

  /** Drop the smallest cluster if it is too small and more than two remain. Say if so. */
  discardSmallest() {
    const { N } = this;
    const loser = N.indexOf(Math.min(...N));
    if (N.length <= 2 || N[loser] >= MIN_SHARE * this.n) return false;
    const [mu, alive] = [this.mu, this.alive].map((list) => list.filter((_, k) => k !== loser));
    const [U, D] = [this.U, this.D].map((table) => withoutColumn(table, this.K, loser));
    const K = this.K - 1;
    for (let i = 0; i < this.n; i++) {
      // The small term gives a home to a row that belonged wholly to the dropped cluster.
      let nearest = Infinity;
      let total = 0;
      for (let at = i * K; at < (i + 1) * K; at++) nearest = Math.min(nearest, D[at]);
      for (let at = i * K; at < (i + 1) * K; at++) total += U[at] += (1e-12 * nearest) / D[at];
      for (let at = i * K; at < (i + 1) * K; at++) U[at] /= total;
    }
    Object.assign(this, { mu, alive, U, D, K, N: columnSums(U, K) });
    return true;
  }

  /** The state as it stands. No later step writes to these arrays. */
  copy() {
    const { alive, mu, U, outside, N } = this;
    return { alive, mu, U, outside, N };
  }
}

/** Set u_k = width_k (lambda - p_k), summing to 1. Close each vessel whose u is negative, and say if one was. */
function rawUpdate(K, p, width, u) {
  let widest = 0; // costs are measured from its own, which limits rounding error
  for (let k = 1; k < K; k++) if (width[k] > width[widest]) widest = k;
  let volume = 1;
  let total = 0;
  for (let k = 0; k < K; k++) {
    volume += width[k] * (p[k] - p[widest]);
    total += width[k];
  }
  let dry = false;
  for (let k = 0; k < K; k++) {
    u[k] = width[k] * (volume / total - (p[k] - p[widest]));
    if (u[k] < 0) {
      width[k] = 0;
      dry = true;
    }
  }
  return dry;
}

function columnSums(table, K) {
  const sums = [];
  for (let k = 0; k < K; k++) {
    let sum = 0;
    for (let at = k; at < table.length; at += K) sum += table[at];
    sums.push(sum);
  }
  return sums;
}

function withoutColumn(table, K, gone) {
  const rest = new Float64Array((table.length / K) * (K - 1));
  for (let from = 0, to = 0; from < table.length; from += K) {
    for (let k = 0; k < K; k++) if (k !== gone) rest[to++] = table[from + k];
  }
  return rest;
}

function variance(values) {
  const mean = values.reduce((total, value) => total + value - values[0], 0) / values.length;
  return values.reduce((total, value) => total + (value - values[0] - mean) ** 2, 0) / values.length;
}
