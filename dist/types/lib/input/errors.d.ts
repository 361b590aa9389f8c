/** A position in a user's file. Lines and columns start at 1. */
export interface Place {
    file: string;
    line?: number;
    column?: number;
}
/** Invalid input: a bad suite, input, credential or usage. Any other error is a fault in benchgate. */
export declare class InputError extends Error {
    readonly problem: string;
    readonly place?: Place | undefined;
    name: string;
    constructor(problem: string, place?: Place | undefined);
}
export declare function formatPlace({ file, line, column }: Place): string;
/** Gives an error that has no place of its own the place of what caused it. */
export declare function placed(error: unknown, place: Place): unknown;
export declare function messageOf(error: unknown): string;
/** The system's code for a failed call, such as `ENOENT`. */
export declare function codeOf(error: unknown): string | undefined;
/** How programs say it. */
export declare const DISK_FULL: RegExp;
export declare function isDiskFull(error: unknown): boolean;
/** The path, or a folder on the way to it, is not there. */
export declare function isMissing(error: unknown): boolean;
