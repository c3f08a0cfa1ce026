# What --agent-help cannot derive, for each command with its verbs. The examples run as tests, each group's in order, in
# a fresh home that is a git repository and holds notes.txt, old.log and build/out.o.
commands:
  dwim:
    when: For a person at a terminal. An agent wants `dwim mcp` or `dwim do`.
    returns: The full-screen shell, until the user leaves it.
    mistakes: Starting it with no terminal. It exits with 2.
    combines: [do, mcp, capabilities]
    examples: dwim --version
  do:
    when: To have one job done, said in English, as a /command or as a shell command.
    returns: With --json, one outcome. For "X and then Y" it is the last step's, and `steps` has each.
    costs: About a second. Money only if the line goes to an agent on a paid model.
    mistakes:
      - Working as the user. With --as NAME, the policy holds and the log says who it was.
      - Expecting --yes to pick among guesses. After `needs_answer`, say it again more exactly.
      - Saying "those" in a second call. Each call is a conversation of its own.
    combines: [route, try, undo, approve]
    examples:
      - dwim do --json 'find the log files'
      - dwim do --json --dry-run 'trash old.log'
      - "dwim do --json --as tidy 'trash old.log'  # exits with 3"
  route:
    when: To learn how a line would be understood, and run nothing.
    returns: With --json, one object a line, with `route`, `intent`, `slots`, `confidence` and `options`.
    costs: Half a second to start, then milliseconds a line.
    mistakes: Starting it once for each line. `-` reads many from stdin.
    combines: [do, eval]
    examples: dwim route --json 'trash logs older than a month'
  undo:
    when: To take back the latest change, or one by its number.
    mistakes: Repeating it to get past a change that cannot be undone. Give the earlier one's number.
    combines: [redo, do]
    examples: [dwim do --yes 'trash old.log', dwim undo --json]
  redo:
    when: To apply again what was undone.
    mistakes: Expecting it to run a command again. It only repeats the effects.
    combines: undo
    examples: "dwim redo --json  # exits with 1, as nothing was undone"
  try:
    when: Before a command whose effects are in doubt. It runs in a sandbox, and its changes are a plan.
    costs: The command's own time.
    mistakes:
      - Taking `ok` for the command's success. That is `result.status`.
      - Leaving out -- before a command that has options.
    combines: [undo, sandbox, policy]
    examples: dwim try --json --dry-run -- rm -r build
  sandbox:
    when: For several commands whose changes must stay apart until they are applied.
    mistakes: Expecting the network. Name each host with --host when it is created.
    combines: [try, undo]
    examples: [dwim sandbox create trial, dwim sandbox run trial -- rm old.log, dwim sandbox diff trial, dwim sandbox destroy trial --yes]
  init:
    when: Once, if the user wants a commented config file. Nothing needs it.
    mistakes: Expecting it to change a config that is there. Use `dwim config set`.
    combines: [doctor, config]
    examples: dwim init --yes
  status:
    when: For a quick look at what is set up, running and waiting.
    mistakes: Taking it for a check of health, which is `dwim doctor`.
    combines: [doctor, approvals]
    examples: dwim status --json
  doctor:
    when: When something of dwim's does not work.
    costs: A second or two. It starts the user's shell, a sandbox and each MCP server.
    mistakes: Treating `warn` as a failure. Only `fail` makes the exit code 1.
    combines: [validate, undo]
    examples: dwim doctor --json
  validate:
    when: After writing a config, policy, recipe, daemon or agent file.
    mistakes: Expecting it to run a recipe's commands. `dwim recipe simulate` says what they would do.
    combines: [schema, doctor]
    examples: dwim validate --json
  config:
    when: To read or change a setting of config.yaml.
    mistakes: Putting a key in it. Use `dwim keys set`.
    combines: [validate, undo]
    examples: [dwim config set theme light, dwim config get theme]
  schema:
    when: Before writing one of dwim's files, for its keys and their types.
    returns: A JSON Schema.
    mistakes: Taking it for the whole check. `dwim validate` also checks the values against each other.
    combines: validate
    examples: dwim schema daemon
  completions:
    when: To have Tab complete dwim's commands in the user's shell.
    returns: A script for that shell.
    mistakes: Running it at each start of the shell. Save it to a file, as docs/setup.md says.
    combines: hook
    examples: dwim completions fish
  update:
    when: When the user asks for a newer dwim.
    costs: The installer's time, and the network.
    mistakes: Installing dwim by its name instead. It is on no index, so that would fetch a stranger's package.
    combines: [doctor, backup]
    examples: dwim update --help
  policy:
    when: Before acting, to learn what is allowed, what it would cost and what is left of the budgets.
    mistakes: Reading the exit code of `check`, which is 0 for any decision. Read `decision`.
    combines: [do, approvals]
    examples: [dwim policy check --json 'git push', "dwim policy simulate '[\"rm old.log\"]'", dwim policy budget --as tidy]
  approvals:
    when: To see which requests wait for the user.
    mistakes: Polling it. `dwim do --as NAME --wait` returns with the answer.
    combines: [approve, decline]
    examples: dwim approvals --json
  approve:
    when: For the user, to answer a request.
    mistakes: Giving --yes with no number. It approves only the request that is named.
    combines: [approvals, decline, undo]
    examples: ["dwim do --as tidy 'trash old.log'  # exits with 3", dwim approve 1 --yes]
  decline:
    when: For the user, to say no to a request.
    mistakes: Expecting it to keep the asker from asking again. That takes a rule in policy.yaml.
    combines: [approvals, policy]
    examples: dwim decline --all
  audit:
    when: To learn what was asked, decided and changed, or why something was refused.
    mistakes: Looking for output in it. `dwim memory recall` has the end of each command's.
    combines: [sessions, replay]
    examples: [dwim audit why, dwim audit verify]
  sessions:
    when: To find the id of an earlier session.
    mistakes: Expecting private lines. They are kept nowhere.
    combines: [replay, resume]
    examples: dwim sessions --json
  replay:
    when: To read what a session asked and changed.
    mistakes: Expecting it to run anything.
    combines: [sessions, audit]
    examples: [dwim do /uptime, dwim replay]
  keys:
    when: For the user, to store a key for a model, a server or Slack.
    mistakes: Giving the value as an argument, where others could read it. Pipe it in.
    combines: [models, tools]
    examples: [echo an-example | dwim keys set MY_KEY --file, dwim keys]
  memory:
    when: To find what the user did before and what fixed an error, or to leave a note.
    mistakes: Recalling by exact words alone. A question in English does better; `query` takes SQL.
    combines: [do, backup]
    examples: [dwim memory remember 'staging is on port 2222', dwim memory recall --json 'how do we reach staging', dwim memory query 'select kind from history']
  recipe:
    when: For steps that are repeated, or that must go on after a crash.
    mistakes: Pasting an earlier step's result into a command. Refer to it, so that it stays data.
    combines: [validate, task, daemon]
    examples: [dwim recipe list, dwim recipe show fetch-value, dwim recipe simulate fetch-value url=https://example.com]
  task:
    when: For a long job of an agent's, on a branch of its own.
    mistakes: Starting one outside a repository, or with no language model.
    combines: [models, recipe, undo]
    examples: dwim task list --json
  daemon:
    when: For work on a schedule, or when files change.
    mistakes: Expecting a new one to act. It reports or suggests, until the user gives it more.
    combines: [notices, approvals, validate]
    examples: [dwim daemon create --dry-run 'check disk usage every 5 minutes and tell me if it is above 80%', dwim daemon list]
  notices:
    when: To read what daemons and recipes have found.
    mistakes: Looking for requests here. They are in `dwim approvals`.
    combines: daemon
    examples: dwim notices --json
  backup:
    when: To keep dwim's settings and memory in a git repository.
    mistakes: Expecting keys in it. They are left out.
    combines: restore
    examples: dwim backup --yes ~/dwim-backup
  restore:
    when: To bring a backup back, on this machine or another.
    mistakes: Giving a URL. Clone it first.
    combines: [backup, undo]
    examples: [dwim config set theme dark, dwim backup --yes ~/dwim-backup, dwim config set theme light, dwim restore --yes ~/dwim-backup]
  models:
    when: To set up the language model that agents need. English needs none.
    mistakes: Giving a key's value to --key. It takes the key's name.
    combines: [keys, eval]
    examples: [dwim models add claude --kind anthropic --model claude-sonnet-4-5, dwim models list --json]
  tools:
    when: To give dwim's agents the tools of an MCP server.
    mistakes: Leaving out -- before the server's command.
    combines: [keys, mcp]
    examples: dwim tools --json
  serve:
    when: For HTTP, the web page, or MCP and A2A over HTTP.
    returns: Its address, on one line with --json; then it serves until it is ended.
    mistakes: [Reaching it from another host. Use an SSH tunnel., Expecting the API token to approve. Only the user does.]
    combines: [approve, mcp]
    examples: "timeout 4 dwim serve --json --port 0  # exits with 124"
  mcp:
    when: To give a coding agent dwim's tools, memory, previews and undo.
    returns: MCP on stdout, until stdin ends.
    mistakes: Giving --all to a model with a small context. `find_tools` reaches the same tools.
    combines: [approve, policy]
    examples: dwim mcp --as coder < /dev/null
  acp:
    when: To talk to dwim in an editor's agent panel.
    returns: ACP on stdout, until stdin ends.
    mistakes: Waiting for the editor to ask for permission. The user approves in a terminal.
    combines: approve
    examples: true | dwim acp
  slack:
    when: To take requests from listed Slack users, and to post approvals and notices there.
    returns: Nothing. It runs until it is ended.
    mistakes: Listing users by name. slack.yaml takes member ids.
    combines: [keys, validate]
    examples: "dwim slack  # exits with 1, until slack.yaml lists a user"
  voice:
    when: To turn speech into text, on this machine.
    costs: Some seconds; the first time, a download of 290 MB.
    mistakes: Expecting what was said to be done. It is only printed.
    combines: do
    examples: "dwim voice notes.txt  # exits with 1, as that is not audio"
  resume:
    when: For a person, to open the shell with an earlier session's blocks.
    returns: The full-screen shell.
    mistakes: Using it in a script. `dwim replay` prints a session.
    combines: [sessions, replay]
    examples: "dwim resume < /dev/null  # exits with 2"
  line:
    when: For a person on a plain terminal, or with a screen reader.
    returns: The shell, in line mode.
    mistakes: Piping lines into it. Use `dwim do`.
    combines: do
    examples: "dwim line < /dev/null  # exits with 2"
  attach:
    when: For a person whose work must outlive an SSH connection.
    returns: A tmux workspace.
    mistakes: Using it in a script. It needs a terminal, and tmux.
    combines: pane
    examples: "dwim attach < /dev/null  # exits with 2"
  pane:
    when: For a person, to keep one live view in a tmux pane.
    returns: A full-screen view.
    mistakes: Reading data from it. `dwim do --json /processes` gives the same.
    combines: [attach, do]
    examples: "dwim pane processes < /dev/null  # exits with 2"
  hook:
    when: To have Ctrl+G in the user's own prompt hand its line to dwim.
    returns: Shell code, for the rc file.
    mistakes: Taking it for something that dwim needs. The hosted shell has its own hooks.
    combines: completions
    examples: dwim hook zsh
  capabilities:
    when: To learn what can be called by name, and with which arguments.
    returns: With --json, a list of `name`, `description`, `parameters` and `changes`; with a NAME, that one's guide.
    mistakes: Putting the whole list in a model's context. Ask for one by its name.
    combines: [do, mcp]
    examples: dwim capabilities trash
  eval:
    when: To measure the routing of English, the tools' descriptions, or a model on tasks.
    returns: The report; with --json, as one object.
    costs: Some seconds. With `agent` or --model, what that model charges.
    mistakes: Tuning on the test split. Its misses are never listed; use --split validation.
    combines: [train, models]
    examples: dwim eval tools --json
  train:
    when: After many corrections or plug-ins, to fit the encoder to them.
    returns: The scores before and after, and whether the new encoder was adopted.
    costs: Minutes of computing, and the extra `train`.
    mistakes: Running it to add an intent. Phrases are learnt by themselves.
    combines: eval
    examples: dwim train --reset
  tldr:
    when: Once, so that "how do I" questions have better answers.
    costs: A download of a few MB.
    mistakes: Running it with no network. Give it a copy of the zip.
    combines: do
    examples: "dwim tldr --yes missing.zip  # exits with 1"
  snapshot:
    when: For work on dwim, to read a captured screen as text.
    returns: YAML, or with --json the same data.
    mistakes: Giving it any SVG. It takes Textual's captures.
    combines: doctor
    examples: "dwim snapshot notes.txt  # exits with 1"
