import { execa } from "execa";
import { type Browser, chromium } from "playwright-core";

/** The `chromium` on PATH, since playwright-core brings no browser. */
export async function launchChromium(): Promise<Browser> {
  const { stdout } = await execa("which", ["chromium"]);
  return chromium.launch({ executablePath: stdout });
}
