/** Checks that share one VS Code, since it takes a while to start. */

import path from "node:path";
import { after, test } from "node:test";
import { startVsCode } from "./codeServer";
import { REPOSITORY } from "./paths";
import type { Workbench } from "./workbench";

type Check = (workbench: Workbench) => Promise<void>;

/** Returns a `test` that hands over the workbench, and saves the screen of a check that fails. */
export async function vscodeSuite(options: Parameters<typeof startVsCode>[0]) {
  const { workbench, stop } = await startVsCode(options);
  after(stop);
  return (name: string, check: Check): void => {
    test(name, async (context) => {
      try {
        await check(workbench);
      } catch (error) {
        const file = path.join(REPOSITORY, "build/editors", `${name.replace(/\W+/g, "-")}.png`);
        await workbench.page.screenshot({ path: file });
        context.diagnostic(`The screen is saved in ${file}`);
        throw error;
      } finally {
        await workbench.tidy();
      }
    });
  };
}
