import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const HOSTILE = `<img/src=x/onerror=document.title='hit'>&"#`;

// Runs `body` with the URL of a real server that has two versions of "animals".
export async function withServer(flags, body) {
  const cwd = mkdtempSync(join(tmpdir(), "firth-web-"));
  for (const last of ["emu 5 5 1", "yak 5 5 1"]) {
    const input = `owl 1 0 0\nfox 4 3 0\nelk 3 4 0\ncar 0 1 9\n${HOSTILE} 9 1 0\n${last}\n`;
    execFileSync("firth", ["import", "-", "--name", "animals"], { cwd, input, stdio: "pipe" });
  }
  execFileSync("sh", ["-c", "echo sesame > tokens"], { cwd });
  const server = spawn("firth", ["serve", "--listen", ":0", "--http", ":0", ...flags], { cwd });
  try {
    for await (const line of createInterface({ input: server.stderr })) {
      const event = JSON.parse(line);
      if (event.event === "listening") return await body(`http://${event.http}`);
    }
    throw new Error("the server did not start");
  } finally {
    server.kill("SIGKILL");
    rmSync(cwd, { recursive: true });
  }
}
