// Starts `rulespec lsp` for .rules files, and again whenever the setting `rulespec.path` changes.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("rulespec").get("path");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rulespec" }));
  client = new LanguageClient("rulespec", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    const advice = "Install rulespec, or give its full path in the setting rulespec.path.";
    vscode.window.showErrorMessage(`"${command} lsp" did not start. ${advice}`);
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  const watcher = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("rulespec.path")) return;
    await deactivate();
    await start();
  });
  context.subscriptions.push(watcher);
  await start();
}

module.exports = { activate, deactivate };
