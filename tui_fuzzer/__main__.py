from tui_fuzzer.cli import main

main()
