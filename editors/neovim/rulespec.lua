vim.filetype.add({ extension = { rules = "rulespec" } })
vim.lsp.config("rulespec", { cmd = { "rulespec", "lsp" }, filetypes = { "rulespec" }, root_markers = { "game.rules" } })
vim.lsp.enable("rulespec")
