// The baseline: LangGraph with its SQLite saver and nodes that do nothing. One process is one run.
//   node bench.mjs cycle|fanout|append N DATABASE
import { randomBytes } from "node:crypto";
import { Annotation, DeltaChannel, END, Send, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

const [shape, size, database] = process.argv.slice(2);
const n = Number(size);

function loop(state, step) {
  return new StateGraph(Annotation.Root(state)).addNode("step", step).addEdge(START, "step")
    .addConditionalEdges("step", (s) => (s.i < n ? "step" : END));
}

// Each shape gives a graph, its input, and a check of its result.
const shapes = {
  cycle: () => [loop({ i: Annotation() }, (s) => ({ i: s.i + 1 })), { i: 0 }, (r) => r.i === n],
  // A delta channel is the setting that stores a growing list in the least space.
  append: () => [
    loop({ i: Annotation(), out: new DeltaChannel((a, writes) => a.concat(...writes)) },
      (s) => ({ i: s.i + 1, out: [randomBytes(1024).toString("hex")] })),
    { i: 0 }, (r) => r.out.length === n],
  fanout: () => [
    new StateGraph(Annotation.Root({ out: Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }), total: Annotation() }))
      .addNode("worker", ({ k }) => ({ out: [k] })).addNode("reduce", (s) => ({ total: s.out.length }))
      .addConditionalEdges(START, () => Array.from({ length: n }, (_, k) => new Send("worker", { k })))
      .addEdge("worker", "reduce").addEdge("reduce", END),
    { out: [] }, (r) => r.total === n],
};

const [graph, input, isRight] = shapes[shape]();
const checkpointer = SqliteSaver.fromConnString(database);
const result = await graph.compile({ checkpointer }).invoke(input, { configurable: { thread_id: "t" }, recursionLimit: n + 100 });
checkpointer.db.close();
if (!isRight(result)) throw new Error(`${shape} gave a wrong result`);
