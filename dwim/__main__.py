from dwim.shell.cli import main

raise SystemExit(main())
