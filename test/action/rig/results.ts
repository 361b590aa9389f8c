// The services behind ACTIONS_RESULTS_URL: artifacts, the cache, and the blob storage that both upload to.
import type { IncomingMessage, ServerResponse } from "node:http";

export type Results = ReturnType<typeof resultsService>;

/** The runner's token says which run a job belongs to, and which ref's caches it writes. */
export function runtimeToken(run: number, ref: string) {
  const claims = { scp: `Actions.Results:${run}:job`, ref };
  return ["e30", Buffer.from(JSON.stringify(claims)).toString("base64url"), "unsigned"].join(".");
}

export function resultsService(origin: () => string) {
  const blobs = new Map<string, Buffer>();
  const blocks = new Map<string, Buffer>();
  const artifacts: { id: number; run: string; name: string; blob: string }[] = [];
  const caches: { ref: string; key: string; version: string; blob: string }[] = [];
  const urlOf = (blob: string) => `${origin()}/blobs/container/${blob}`;
  const nameOf = (...parts: string[]) => Buffer.from(parts.join()).toString("hex");

  const methods = {
    CreateArtifact: ({ workflow_run_backend_id: run, name }) => ({
      ok: !artifacts.some((each) => each.run === run && each.name === name),
      signed_upload_url: urlOf(`${nameOf(run, name)}.zip`),
    }),
    FinalizeArtifact: ({ workflow_run_backend_id: run, name }) => {
      // GitHub's ids do not follow the order of uploads.
      artifacts.push({ id: 9000 - artifacts.length, run, name, blob: `${nameOf(run, name)}.zip` });
      return { ok: true, artifact_id: String(artifacts.at(-1)!.id) };
    },
    ListArtifacts: ({ workflow_run_backend_id: run, id_filter }) => ({
      artifacts: artifacts
        .filter((each) => each.run === run && Number(id_filter ?? each.id) === each.id)
        .map(({ id, name }) => ({ workflow_run_backend_id: run, database_id: String(id), name })),
    }),
    GetSignedArtifactURL: ({ workflow_run_backend_id: run, name }) => ({
      signed_url: urlOf(`${nameOf(run, name)}.zip`),
    }),
    CreateCacheEntry: ({ key }, ref) => ({ ok: true, signed_upload_url: urlOf(nameOf(ref, key)) }),
    FinalizeCacheEntryUpload: ({ key, version }, ref) => {
      caches.push({ ref, key, version, blob: nameOf(ref, key) });
      return { ok: true, entry_id: String(caches.length) };
    },
    GetCacheEntryDownloadURL: ({ key, restore_keys = [], version }, ref) => {
      const [hit] = [ref, "refs/heads/main"].flatMap((scope) =>
        [key, ...restore_keys].flatMap(
          (start) =>
            caches.findLast((each) => each.ref === scope && each.version === version && each.key.startsWith(start)) ??
            [],
        ),
      );
      return hit ? { ok: true, signed_download_url: urlOf(hit.blob), matched_key: hit.key } : { ok: false };
    },
  };

  function handle(request: IncomingMessage, url: URL, bytes: Buffer, response: ServerResponse) {
    const name = url.pathname.split("/").at(-1)!;
    if (url.pathname.startsWith("/twirp/")) {
      const { ref } = JSON.parse(Buffer.from(request.headers.authorization!.split(".")[1], "base64url").toString());
      return response.end(JSON.stringify(methods[name](JSON.parse(bytes.toString()), ref)));
    }
    if (request.method === "GET") return response.end(blobs.get(name));
    const step = url.searchParams.get("comp");
    const listed = () =>
      [...bytes.toString().matchAll(/<Latest>(.*?)<\/Latest>/g)].map(([, id]) => blocks.get(name + id)!);
    if (step === "block") blocks.set(name + url.searchParams.get("blockid"), bytes);
    else blobs.set(name, step === "blocklist" ? Buffer.concat(listed()) : bytes);
    return response.writeHead(201).end();
  }

  return { blobs, artifacts, caches, urlOf, handle };
}
