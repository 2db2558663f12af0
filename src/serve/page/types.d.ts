// The answers of the server's `/api`, which `src/serve/browse` writes.

export interface Position {
  fen: string;
  check: boolean;
}

/** A move, and the position after it. In `uci`, a king castles by taking its rook. */
export interface Ply extends Position {
  uci: string;
  san: string;
  mark?: string;
  comment?: string | null;
  millis?: number | null;
  eval?: Eval | null;
}

export type Eval = { cp: number } | { mate: number };

export interface LegalMove {
  uci: string;
  /** The other way to make it: for castling, with the square where the king ends up. */
  alias: string;
  san: string;
}

export interface Line {
  start: Position;
  plies: Ply[];
  legal: LegalMove[];
  ending: string | null;
}

export type Pasted =
  | { continues: true; moves: string[] }
  | { continues?: undefined; variant: string; fen: string; moves: string[] };

export interface Tally {
  games: number;
  white: number;
  draws: number;
  black: number;
  average_elo: number | null;
}

export interface Summary {
  id: string;
  names: [string | null, string | null];
  ratings: [number | null, number | null];
  result: string;
  speed: string | null;
  /** `yyyymmdd`, with 0 for an unknown month or day. */
  date: number | null;
  event: string | null;
  plies: number;
  /** Where a search of positions or moves matched. */
  ply?: number | null;
}

export interface Explored extends Tally {
  moves: (Tally & { uci: string; san: string })[];
  top: Summary[];
  opening: { eco: string; name: string } | null;
  notices: string[];
}

export interface Game {
  tags: [string, string][];
  variant: string | null;
  /** Empty for the usual start. */
  fen: string;
  start: Position | null;
  comment: string | null;
  plies: Ply[];
  result: string;
  problem: string | null;
}

export interface Archive {
  name: string;
  games: number;
  level: string | null;
  source_bytes: number;
  archive_bytes: number;
  index_bytes: number | null;
}

export interface Archives {
  archives: Archive[];
  columns: [string, number][];
  variants: string[];
  notices: string[];
}

export type StatsRow = Tally & { key: string | null };

export interface Stats extends Tally {
  unit: string;
  ratings: StatsRow[];
  speeds: StatsRow[];
  dates: StatsRow[];
}

/** By path. */
export interface Answers {
  line: Line;
  paste: Pasted;
  explore: Explored;
  games: { games: Summary[]; more: boolean };
  count: { games: number; notices: string[] };
  archives: Archives;
  stats: Stats;
  [game: `game/${string}`]: Game;
}

/** One of the page's views. */
export interface View {
  element: HTMLElement;
  /** Shows the state that the address holds. */
  update(): void;
  /** Stops its requests. */
  leave(): void;
  /** Acts on a key that no field has taken, and says whether it did. */
  press?(key: string): boolean;
}
