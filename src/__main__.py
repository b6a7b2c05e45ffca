from .mcp_edge.main import main

raise SystemExit(main())
