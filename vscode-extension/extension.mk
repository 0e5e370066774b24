# The VS Code extension, and the checks in real editors. The root Makefile includes this file.

EXTENSION := vscode-extension
EDITOR_TESTS := tests/acceptance/editors
NODE_BIN := $(EXTENSION)/node_modules/.bin
EXTENSION_MODULES := $(EXTENSION)/node_modules/.package-lock.json
EDITOR_TEST_MODULES := $(EDITOR_TESTS)/node_modules/.package-lock.json
TYPESCRIPT := $(EXTENSION)/src $(EXTENSION)/test $(EDITOR_TESTS)
CODE_SERVER := .tools/code-server/bin/code-server
NEOVIM := .tools/neovim/bin/nvim

.PHONY: vsix extension-check editor-tools editor-test editor-acceptance screenshot browser

vsix: setup $(EXTENSION_MODULES)
	rm -rf $(EXTENSION)/dist
	mkdir -p dist
	$(BIN)/python -m build --wheel --outdir $(EXTENSION)/dist/wheel
	cd $(EXTENSION) && npm run --silent bundle
	cd $(EXTENSION) && npm run --silent package -- --out ../dist/slice-lsp.vsix

extension-check: $(EXTENSION_MODULES) $(EDITOR_TEST_MODULES)
	$(NODE_BIN)/prettier --check --log-level warn $(TYPESCRIPT)
	$(NODE_BIN)/tsc --project $(EXTENSION)
	$(NODE_BIN)/tsc --project $(EDITOR_TESTS)
	$(NODE_BIN)/eslint --config $(EXTENSION)/eslint.config.mjs $(TYPESCRIPT)
	cd $(EXTENSION) && npm test --silent

editor-tools: browser $(CODE_SERVER) $(NEOVIM) $(EXTENSION_MODULES) $(EDITOR_TEST_MODULES)

editor-test: bytecode vsix editor-tools
	cd $(EDITOR_TESTS) && npm test --silent -- neovim.test.ts vscode.test.ts

editor-acceptance: bytecode vsix extension-check editor-tools
	cd $(EDITOR_TESTS) && npm test --silent -- *.test.ts

screenshot: setup vsix browser $(CODE_SERVER) $(EDITOR_TEST_MODULES)
	cd $(EDITOR_TESTS) && npm run --silent screenshot

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund

$(CODE_SERVER):
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/code-server --channel conda-forge code-server=4.114

# After the other, since both would lock the same package cache.
$(NEOVIM): | $(CODE_SERVER)
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/neovim --channel conda-forge nvim=0.12

browser:
	command -v chromium >/dev/null || { apt-get update && apt-get install --yes --no-install-recommends chromium fonts-dejavu-core; }
