// Drives PandaStack's npm client; test_pandastack.py runs it.
const assert = require("node:assert/strict");
const { AuthError, Client, NotFoundError, Sandbox } = require("@pandastack/sdk");

assert.match(process.env.PANDASTACK_API, /^http:\/\/127\.0\.0\.1:/);

async function tour() {
  const box = await Sandbox.create({ ttlSeconds: 900, metadata: { client: "node" } });
  const result = await box.exec("echo out; exit 3");
  assert.deepEqual([result.stdout, result.exitCode], ["out\n", 3]);
  let streamed = "";
  assert.equal(await box.execStream("echo é; exit 4", { onStdout: (s) => (streamed += s) }), 4);
  assert.equal(streamed, "é\n");

  assert.equal((await box.filesystem.write("/work/a b+c", "text")).bytes, 4);
  assert.equal(await box.filesystem.read("/work/a b+c"), "text");
  assert.equal(await box.filesystem.exists("/nope"), false);

  const pid = (await box.exec("sleep 900 & echo $!")).stdout.trim();
  const snapshot = await box.snapshot();
  const copies = [
    await box.fork({ metadata: { role: "child" } }),
    ...(await box.forkTree({ count: 2 })),
    await Sandbox.create({ fromSnapshot: snapshot.id }),
  ];
  for (const copy of copies) {
    await copy.exec(`kill -0 ${pid} && test -s '/work/a b+c'`, { check: true });
    await copy.kill();
  }

  await box.pause();
  await box.resume();
  await box.hibernate();
  await box.exec(`kill -0 ${pid}`, { check: true });
  assert.equal((await box.setTtl(500)).ttl_seconds, 500);

  const client = new Client();
  assert.ok((await client.templates.list()).some((one) => one.name === "base"));
  assert.ok((await client.snapshots.list()).some((one) => one.id === snapshot.id));
  await client.snapshots.delete(snapshot.id);
  await box.kill();
  await assert.rejects(Sandbox.get(box.id), NotFoundError);
  process.env.PANDASTACK_API_KEY = "wrong";
  await assert.rejects(Sandbox.list(new Client()), AuthError);
  console.log("toured");
}

tour();
