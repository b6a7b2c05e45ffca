from odysseus_web_mcp.mcp_edge.main import main

raise SystemExit(main())
