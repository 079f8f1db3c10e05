import assert from "node:assert/strict";
import test from "node:test";
import OpenAI from "openai";
import { withServer } from "./serving.mjs";

test("OpenAI's client gets embeddings as floats and as base64", () =>
  withServer(["--token-file", "tokens"], async (url) => {
    const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "sesame" });
    for (const encoding of [{ encoding_format: "float" }, {}]) {
      const reply = await client.embeddings.create({ model: "animals", input: ["A fox!", "owl"], ...encoding });
      const rounded = reply.data.map((item) => Array.from(item.embedding, (value) => +value.toFixed(6)));
      assert.deepEqual(rounded, [[0.8, 0.6, 0], [1, 0, 0]]);
      assert.deepEqual(reply.data[0].unknown_words, ["a"]);
      assert.equal(reply.model, "animals@2");
    }
    assert.deepEqual((await client.models.list()).data.map((model) => model.id), ["animals"]);
    await assert.rejects(client.embeddings.create({ model: "none", input: "owl" }), OpenAI.NotFoundError);
    await assert.rejects(client.embeddings.create({ model: "animals", input: "zzz" }), /no word of 'zzz'/);
    await assert.rejects(client.embeddings.create({ model: "animals", input: [[1, 2]] }), OpenAI.BadRequestError);
    const stranger = new OpenAI({ baseURL: `${url}/v1`, apiKey: "wrong" });
    await assert.rejects(stranger.models.list(), OpenAI.AuthenticationError);
  }));
