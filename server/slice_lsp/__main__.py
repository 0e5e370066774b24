from slice_lsp.main import main

main()
