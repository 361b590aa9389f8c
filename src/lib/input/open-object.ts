import * as z from "zod";

/** Keeps unknown keys, which a later release may have written. Its type has only the known ones, so a typo is caught. */
export function openObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.object(shape).loose() as z.ZodObject<Shape>;
}
