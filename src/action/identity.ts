import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { fingerprintOf } from "../lib/input/hash.ts";
import type { Inputs } from "./inputs.ts";
import type { Marker } from "./marker.ts";
import { variantOf } from "./variant.ts";

/** Tells this step's comment, issue, caches and artifacts from those of other suites. It needs no checkout. */
export interface Identity {
  workspace: string;
  path: string;
  /** The `variant` input, as it is shown. */
  job: string;
  /** The variant and the treatments. */
  variant: string;
  /** Safe to use in a folder's name, a cache key and an artifact's name. */
  slug: string;
}

export function identityOf(inputs: Inputs, workspace: string): Identity {
  const { suite, baseline = "", candidate = "" } = inputs;
  const path = relative(workspace, resolve(workspace, suite)).replace(/(^|\/)(suite|benchgate)\.ya?ml$/, "") || ".";
  const job = variantOf(inputs);
  const variant = [baseline || candidate ? `${baseline}..${candidate}` : "", job].filter(Boolean).join(" ");
  const words = basename(path).replace(/\W+/g, "-").slice(0, 40);
  return {
    workspace,
    path,
    job,
    variant,
    slug: `${words}-${fingerprintOf([path, variant]).slice(0, 8)}`.replace(/^-+/, ""),
  };
}

export function markerOf({ path, variant }: Identity, rest: Omit<Marker, "path" | "variant">): Marker {
  return { path, variant, ...rest };
}

/** A suite keeps its comment when it is renamed or moved. A copy that kept the name gets its own. */
export function isAbout({ workspace, path, variant }: Identity, name: string | null, marker: Marker): boolean {
  const moved = (): boolean => name !== null && marker.name === name && !existsSync(resolve(workspace, marker.path));
  return marker.variant === variant && (marker.path === path || moved());
}
