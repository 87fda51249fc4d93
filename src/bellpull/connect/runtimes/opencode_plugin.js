// Written by `bellpull connect opencode`, which replaces any change made here.
// It passes OpenCode's events to bellpull's hook, and carries out what the hook prints.
import { spawn } from "node:child_process"

const [PROGRAM, ...ARGUMENTS] = HOOK_COMMAND
// How long OpenCode is kept waiting for a hook that only reports.
const REPORT_MILLISECONDS = 20_000

export const Bellpull = async ({ client, directory }) => {
  const interactive = !process.argv.includes("run")
  const parents = new Map() // A subagent's session, with the one that started it.
  const turns = new Map() // A session's latest turn: its agent, model, last text and error.
  const inputs = new Map() // The input of each running tool call. Two sessions may give theirs the same id.
  const requests = new Map() // The hook that waits for each open request.
  const hooks = new Set()
  let reports = Promise.resolve()

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id)

  // Resolves to what the hook printed, or to nothing after any failure.
  const run = (name, id, properties, { words = [], timeout } = {}) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true, timeout }
    const hook = spawn(PROGRAM, [...ARGUMENTS, ...words], options)
    const event = { hook_event_name: name, session_id: rootOf(id), by_subagent: parents.has(id), cwd: directory }
    const chunks = []
    hooks.add(hook)
    hook.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, interactive, properties }))
    hook.stdout?.on("data", (chunk) => chunks.push(chunk))
    const printed = new Promise((resolve) => hook.on("error", resolve).on("close", resolve))
      .then(() => hooks.delete(hook) && JSON.parse(Buffer.concat(chunks)))
      .catch(() => undefined)
    return { hook, printed }
  }

  // Reports run one after another, so that an earlier state cannot overwrite a later one.
  const report = (...event) =>
    (reports = reports.then(() => run(...event, { timeout: REPORT_MILLISECONDS }).printed).catch(() => undefined))

  const ask = async (name, request) => {
    const input = inputs.get(request.sessionID + request.tool?.callID)
    const { hook, printed } = run(name, request.sessionID, { ...request, input })
    requests.set(request.id, hook)
    const body = await printed
    if (!body) return
    // If the terminal answers first, this post fails, and that answer is still reported.
    const kind = name.split(".")[0]
    const action = kind === "question" && !body.answers ? "reject" : "reply"
    requests.set(request.id, body.reply ?? action)
    await client._client.post({ url: `/${kind}/${request.id}/${action}`, body })
  }

  const settle = async (name, answer) => {
    const waiting = requests.get(answer.requestID)
    requests.delete(answer.requestID)
    if (!waiting || waiting === (answer.reply ?? (name === "question.replied" ? "reply" : "reject"))) return
    // After a no at the terminal the turn ends, and the owner knows it.
    const turn = turns.get(answer.sessionID)
    if (turn && (answer.reply === "reject" || name === "question.rejected")) turn.refused = true
    await report(name, answer.sessionID, answer)
    waiting.kill?.()
  }

  const end = async (id) => {
    const turn = turns.get(id)
    if (!turn || turn.ended) return
    turn.ended = true
    const error = turn.error ?? (turn.refused && interactive ? { name: "MessageAbortedError" } : undefined)
    const outcome = { text: turn.text, error }
    await report("session.idle", id, outcome)
    if (!interactive || turns.get(id) !== turn) return
    const reply = await run("session.idle", id, outcome, { words: ["--await-reply"] }).printed
    if (!reply) return
    const body = { agent: turn.agent, model: turn.model, parts: [{ type: "text", text: reply.text }] }
    turn.replied = true
    const result = await client.session.promptAsync({ path: { id }, body }).catch(() => ({ error: true }))
    if (result?.error) await reportUndelivered(id, turn)
  }

  // A reply that arrives starts a new turn, so one that is still noted on the latest turn has not arrived.
  const reportUndelivered = (id, turn) => {
    if (!turn.replied) return
    turn.replied = false
    return report("reply.undelivered", id, {})
  }

  const handle = async ({ type, properties }) => {
    const { info, part, sessionID } = properties
    const turn = turns.get(sessionID ?? part?.sessionID) ?? {}
    switch (type) {
      case "session.created":
      case "session.updated":
        return info.parentID && parents.set(info.id, info.parentID)
      case "message.part.updated":
        // Only the model's texts have times. One that follows an error shows that OpenCode has recovered from it.
        if (part.type === "text" && part.time?.end) Object.assign(turn, { text: part.text, error: null, refused: false })
        if (part.type === "tool" && ["completed", "error"].includes(part.state.status))
          inputs.delete(part.sessionID + part.callID)
        return
      case "session.error":
        turn.error = properties.error
        return reportUndelivered(sessionID, turn)
      case "session.idle":
        return end(sessionID)
      case "permission.asked":
      case "question.asked":
        return ask(type, properties)
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        return settle(type, properties)
    }
  }

  return {
    config: async (config) => {
      const rules = typeof config.permission === "string" ? { "*": config.permission } : config.permission
      // The last rule that matches counts. The owner's own rules about these tools stand.
      if (!Object.keys(rules ?? {}).some((rule) => rule.startsWith("bellpull_")))
        config.permission = { ...rules, "bellpull_*": "allow" }
    },
    "chat.message": async ({ sessionID }, { message }) => {
      if (parents.has(sessionID)) return
      turns.set(sessionID, { agent: message.agent, model: message.model })
      const context = await report("chat.message", sessionID, {})
      if (context) message.system = [message.system, context.text].filter(Boolean).join("\n\n")
    },
    "tool.execute.before": async ({ sessionID, callID }, { args }) => void inputs.set(sessionID + callID, args),
    event: async ({ event }) => void handle(event).catch(() => {}),
    dispose: async () => {
      for (const [id, turn] of turns) {
        reportUndelivered(id, turn)
        report("dispose", id, {})
      }
      await reports
      for (const hook of hooks) hook.kill()
    },
  }
}
