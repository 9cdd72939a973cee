-- Works in shop.txtar as a user would, through Neovim's own commands.

local exit_code
vim.lsp.config('rocky', { on_exit = function(code) exit_code = code end })

local function await(what, holds)
  assert(vim.wait(30000, holds, 10), 'never saw ' .. what .. '; findings: ' .. vim.inspect(vim.diagnostic.get()))
end

local function open(file)
  vim.cmd.edit(file)
  await('a client for ' .. file, function()
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    return client ~= nil and client.initialized
  end)
end

local function go_to(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern, 'c') > 0, 'no ' .. pattern)
end

local function ask(method, params)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local answer = assert(client:request_sync(method, params or vim.lsp.util.make_position_params(0, 'utf-16'), 30000, 0))
  return assert(answer.result, vim.inspect(answer))
end

local function has(text, part)
  return text:find(part, 1, true) ~= nil
end

local function text_of(file)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(file), 0, -1, true), '\n')
end

local function findings(file)
  return vim.diagnostic.get(vim.fn.bufnr(file))
end

-- A mistake after wide characters, in a file with CRLF, is marked where it is, and its fix mends it.
open('models/customers.sql')
vim.bo.fileformat = 'dos'
go_to('name')
vim.cmd.normal("i'😀é' AS mood, nam AS short, ")
await('a finding', function() return #findings('customers.sql') == 1 end)
local found = findings('customers.sql')[1]
assert(vim.api.nvim_get_current_line():sub(found.col + 1, found.end_col) == 'nam', vim.inspect(found))
go_to('nam AS')
vim.lsp.buf.code_action({ apply = true })
await('the fix', function() return has(text_of('customers.sql'), "mood, name AS short") and #findings('customers.sql') == 0 end)

-- An unsaved edit breaks a model that is not open.
go_to('name, "order"')
vim.cmd.normal('2dw')
await('a finding downstream', function() return vim.fn.bufnr('report.sql') > 0 and #findings('report.sql') == 1 end)
vim.cmd.normal('iname, ')
await('no finding downstream', function() return #findings('report.sql') == 0 end)

open('models/report.sql')
go_to([[large\.\zsamount]])
assert(has(ask('textDocument/hover').contents.value, 'In euros, before tax.'))
assert(#ask('textDocument/completion').items == 3)
go_to([[gross(\zs]])
assert(ask('textDocument/signatureHelp').signatures[1].label == 'gross(net, rate := 1.2)')
vim.lsp.inlay_hint.enable(true)
await('inlay hints', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
go_to([[FROM \zsorders]])
await('semantic tokens', function()
  local tokens = vim.lsp.semantic_tokens.get_at_pos() or {}
  return tokens[1] ~= nil and tokens[1].type == 'class'
end)

go_to([[\zsamount FROM]])
vim.lsp.buf.definition()
await('the definition', function() return vim.fn.expand('%:t') == 'orders.sql' and vim.fn.expand('<cword>') == 'amount' end)
open('models/orders.sql')
vim.lsp.buf.rename('net')
await('the renamed column', function() return has(text_of('report.sql'), 'gross(large.net)') end)
vim.cmd.wall()

open('models/totals.rocky')
go_to('orders')
vim.lsp.buf.rename('sales')
await('the renamed model', function() return has(text_of('totals.rocky'), 'from sales') and vim.uv.fs_stat('models/sales.toml') ~= nil end)
vim.cmd.wall()
await('a clean project', function() return #vim.diagnostic.get() == 0 end)

-- Another program takes a column away.
vim.fn.writefile({ 'SELECT 1 AS id' }, 'models/extra.sql')
vim.fn.writefile({ 'SELECT gone FROM extra' }, 'models/reader.sql')
await('a finding in a new file', function() return vim.fn.bufnr('reader.sql') > 0 and #findings('reader.sql') == 1 end)
vim.fn.delete('models/reader.sql')
await('a clean project again', function() return #vim.diagnostic.get() == 0 end)

vim.lsp.get_clients()[1]:stop()
await('an orderly exit', function() return exit_code == 0 end)
print('all done')
