from odysseus_web_mcp.cli.main import main

raise SystemExit(main())
