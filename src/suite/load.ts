import { join, posix } from "node:path";
import { covers } from "../decide/floors.ts";
import { withoutUser } from "../git/remote-address.ts";
import { type RemoteOptions, type RemoteSource, fetchRemote } from "../git/remote.ts";
import { type Snapshot, hashFiles } from "../git/snapshot.ts";
import { once } from "../lib/collections.ts";
import { InputError, type Place, placed } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { suggest } from "../lib/input/names.ts";
import { isWithin } from "../lib/input/paths.ts";
import { shortCommit } from "../lib/text/format.ts";
import { skillOfTags, skillTag } from "../lib/text/skill-tag.ts";
import { answerKeysOf } from "./answer-keys.ts";
import { entriesOf } from "./entries.ts";
import { fingerprintOfLibrary, fingerprintWithLibrary } from "./fingerprint.ts";
import type { Library, Suite, Task } from "./model.ts";
import { type SuitePart, parsePart, refuse } from "./parse.ts";
import { type RawSuite, suiteSchema } from "./schema.ts";
import { SourceNotes } from "./sources/notes.ts";
import { type TaskFolder, handedToAgents, linkedAnswers, refuseAnswersInSkills } from "./task-folders.ts";
import { loadTasks } from "./tasks.ts";
import { loadTreatments } from "./treatments.ts";
import { Tree } from "./tree.ts";
import { readYaml } from "./yaml.ts";

export interface FetchedRepository {
  tree: Tree;
  commit: string;
  warnings: string[];
}

/** `folder` is the suite's, where a repository that is named by a relative path is looked for. */
export type RepositoryFetcher = (remote: RemoteSource, folder: string) => Promise<FetchedRepository>;

/** Fetches each repository once, so that a branch which moves cannot give the base and the head different commits. */
export function openRemotes(root: string, options: RemoteOptions): RepositoryFetcher {
  const fetched = new Map<string, Promise<FetchedRepository>>();
  const fetch: RepositoryFetcher = async (remote, folder) => {
    const { dir, commit, warnings } = await fetchRemote(remote, { ...options, baseDir: join(root, folder) });
    return { tree: new Tree({ dir, files: hashFiles(dir) }, ".", `${shortCommit(commit)}:`), commit, warnings };
  };
  return (remote, folder) => once(fetched, fingerprintOf([remote, folder]), () => fetch(remote, folder));
}

/** Loads the suite file at `path`, from the snapshot's root, with all that it includes. */
export async function loadSuite(snapshot: Snapshot, path: string, remotes: RepositoryFetcher): Promise<Suite> {
  const root = new Tree(snapshot, ".");
  const tree = new Tree(snapshot, posix.dirname(path));
  const real = root.find(path, "file", { file: path });
  const file = readYaml(root.absolute(real), path);
  const part: SuitePart = { file, path: [], label: "the suite" };
  const raw = parsePart(suiteSchema, file.data, part);
  const treatments = loadTreatments(raw.treatments, file, root);
  const { treatment = onlyOne(raw), control, ...policy } = raw.gate;
  refuseUnknownTreatments(raw, part);

  const warnings = new Set<string>();
  const notes = new SourceNotes();
  const answerKeys = answerKeysOf(Object.values(treatments), root, real);
  const withheld = new Set([path, real, ...answerKeys].map((found) => root.absolute(found)));
  const withhold = (from: Tree, found: string): void => void withheld.add(from.absolute(found));
  const withheldIn = (dir: string): string[] =>
    [...withheld].filter((each) => isWithin(dir, each)).map((each) => posix.relative(dir, each) || ".");
  const fetch = async (remote: RemoteSource, place: Place): Promise<FetchedRepository> => {
    const fetched = await remotes(remote, tree.start).catch((error: unknown) => {
      throw placed(error, place);
    });
    for (const warning of fetched.warnings) warnings.add(warning);
    return fetched;
  };

  const entries = entriesOf({ tasks: raw.tasks, file, path, tree }, fetch, { withhold, note: notes.add });
  const folders = new Map<string, TaskFolder>();
  const onFolder = (from: Tree, folder: TaskFolder): void => {
    if (from.snapshot === snapshot) once(folders, `${folder.key} ${folder.path}`, () => folder);
  };
  const given = new Set<string>();
  const onFiles = (from: Tree, paths: string[]): void => {
    if (from.snapshot === snapshot) for (const each of paths) given.add(each);
  };
  const answerKeysIn = (from: Tree): string[] => (from.snapshot === snapshot ? answerKeys : []);
  const tasks = await loadTasks(entries, { ...raw, withhold, onFolder, onFiles, answerKeysIn });
  const [named, handed] = [[...folders.values()], handedToAgents(snapshot.dir, treatments)];
  refuseAnswersInSkills(named, handed, path);
  if (tasks.length === 0) {
    const lines = ["the suite has no tasks: what it includes is empty. Add some.", ...notes.warnings()];
    throw refuse(part, ["tasks"], lines.join("\n"));
  }
  const hasManySkills = Object.values(treatments).some(
    ({ skills, plugins }) => skills.length > 1 || plugins.length > 0,
  );
  const library = await libraryOf(raw, tree, file.placeOf(["library"]), fetch, withheldIn);

  const { timeout, ...run } = raw.run;
  const suite: Suite = {
    name: raw.name,
    version: raw.version ?? null,
    path,
    library,
    treatments,
    tasks: tasks.map((task) => ({
      ...task,
      tags: hasManySkills ? withSkillTag(task) : task.tags,
      ownFingerprint: task.fingerprint,
      fingerprint: fingerprintWithLibrary(task.fingerprint, library?.fingerprint),
    })),
    defaultRubric: raw.defaults?.rubric ?? [],
    judge: raw.judge,
    prices: raw.prices,
    fallback: raw.fallback,
    treatment,
    control,
    policy,
    run: { ...run, timeoutMs: timeout },
    withheld: [...withheldIn(snapshot.dir), ...linkedAnswers(named, handed, path)],
    folders: [...given, ...named.flatMap((folder) => [folder.path, ...folder.linked])],
    warnings: [...warnings, ...notes.warnings()],
  };
  refuseEmptyFloors(suite, part);
  return suite;
}

async function libraryOf(
  { library }: RawSuite,
  local: Tree,
  place: Place,
  fetch: (remote: RemoteSource, place: Place) => Promise<FetchedRepository>,
  withheldIn: (dir: string) => string[],
): Promise<Library | undefined> {
  if (!library) return undefined;
  const { repo, ref, path = ".", setup } = library;
  const remote = repo === undefined ? undefined : await fetch({ repo, ref, path }, place);
  const tree = remote?.tree ?? local;
  const found = tree.find(path, "folder", place);
  const commit = remote?.commit ?? null;
  const withheld = withheldIn(tree.absolute(found));
  if (withheld.includes("."))
    throw new InputError("the library is also a `hidden` or `solution` folder. Keep them apart.", place);
  const { dir, hash } = tree.folderAt(found, withheld);
  return {
    dir,
    withheld,
    setup,
    repo: repo === undefined ? null : withoutUser(repo),
    commit,
    fingerprint: fingerprintOfLibrary(library, { commit, files: hash }),
  };
}

/** A task that needs a skill belongs to it, unless its tags say otherwise. */
function withSkillTag({ tags, rubric }: Task): string[] {
  const [skill] = rubric.flatMap((check) => ("skill" in check && typeof check.skill === "string" ? check.skill : []));
  if (skill === undefined || skill.includes("*") || skillOfTags(tags) !== undefined) return tags;
  return [...tags, skillTag(posix.basename(skill))];
}

function onlyOne({ treatments, gate }: RawSuite): string | undefined {
  const [only, ...others] = Object.keys(treatments).filter((name) => name !== gate.control);
  return others.length === 0 ? only : undefined;
}

function refuseUnknownTreatments({ treatments, gate }: RawSuite, part: SuitePart): void {
  for (const key of ["treatment", "control"] as const) {
    const name = gate[key];
    if (name !== undefined && !Object.hasOwn(treatments, name)) {
      throw refuse(part, ["gate", key], `no treatment "${name}". ${suggest(name, Object.keys(treatments))}`);
    }
  }
  if (gate.control !== undefined && gate.control === gate.treatment) {
    throw refuse(part, ["gate", "control"], "the control is the gated treatment itself. Name another, or drop it.");
  }
}

/** A floor that covers no task could never block, which is not what its author believes. */
function refuseEmptyFloors({ policy, tasks }: Suite, part: SuitePart): void {
  const tags = [...new Set(tasks.flatMap((task) => task.tags))];
  for (const [index, floor] of policy.floors.entries()) {
    if (tasks.some((task) => covers(floor, task))) continue;
    const { tag, difficulty } = floor;
    const problem =
      tag !== undefined && !tags.includes(tag)
        ? `no task has the tag "${tag}". ${suggest(tag, tags)}`
        : `this floor covers no task: none is ${difficulty}. Mark some, or drop the floor.`;
    throw refuse(part, ["gate", "floors", index], problem);
  }
}
