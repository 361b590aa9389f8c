/** When a trial ran, in milliseconds, and the machine's offset from UTC. */
export interface Clock {
  from: number;
  to: number;
  offset: number;
}

const DAY_MS = 86_400_000;
/** For a time without seconds, and for what was stamped as the trial was set up. */
const SLACK_MS = 60_000;

export function clockSince(from: number): Clock {
  return { from, to: Date.now(), offset: -new Date().getTimezoneOffset() * 60_000 };
}

const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? ";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const SPELLINGS = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d`,
  String.raw`\d\d?[./]\d\d?[./]\d{4}`,
  String.raw`\d\d?[ /]${MONTH}[ /]\d{4}`,
  String.raw`${MONTH} \d{4}`,
  String.raw`${MONTH} {1,2}\d\d?(?:,? \d{4})?`,
  String.raw`(?<=(?:year is|UTC|GMT|:\d\d) )\d{4}`,
];
export const DATE = new RegExp(String.raw`(?<!\d)(?:${WEEKDAY})?(?:${SPELLINGS.join("|")})(?!\d)`, "g");
export const TIME = /(?<![\d+-]|\d:)\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: [AP]M)?(?!\d)/g;
export const UNIX_TIME = /(?<![\d.])[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?(?!\d)/g;

/** Whether a date, as `DATE` finds them, is that of a day on which the trial ran. */
export function isToday(text: string, { from, to, offset }: Clock): boolean {
  const words = text.match(/\d+|[A-Z][a-z]{2}/g) ?? [];
  const spelt = words.map((word) => word.replace(/^0/, "")).join(" ");
  return [from, to, from + offset, to + offset].some((time) => {
    const date = new Date(time);
    const [weekday, , name] = date.toUTCString().split(/,? /);
    const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    const orders = [
      [year, month, day],
      [month, day, year],
      [day, month, year],
      [day, name, year],
      [name, day, year],
      [name, day],
      [name, year],
      [year],
    ];
    return orders.some((order) => [order.join(" "), `${weekday} ${order.join(" ")}`].includes(spelt));
  });
}

/** Whether a time of day fell within the trial. */
export function isNow(text: string, { from, to, offset }: Clock): boolean {
  const [hours = 0, minutes = 0, seconds = 0] = text.split(/\D+/).map(Number);
  const hour = text.endsWith("M") ? (hours % 12) + (text.endsWith("PM") ? 12 : 0) : hours;
  const time = ((hour * 60 + minutes) * 60 + seconds) * 1000;
  return [0, offset].some((shift) => {
    const sinceStart = (((time - (from + shift - SLACK_MS)) % DAY_MS) + DAY_MS) % DAY_MS;
    return sinceStart <= to - from + SLACK_MS + 1000;
  });
}

export function isUnixNow(text: string, { from, to }: Clock): boolean {
  const time = Number(text.slice(0, 10)) * 1000;
  return time >= from - SLACK_MS && time <= to + 1000;
}
