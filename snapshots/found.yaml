version: 1
size: {columns: 80, rows: 24}
rows:
- "36"
- "37"
- "38"
- "39"
- "40"
- "41"
- "42"
- "43"
- "44"
- "45"
- "46"
- "47"
- "48"
- "49"
- "50"
- "51"
- "52"
- "53"
- "54"
- "55"
- "56"
- "────────────────────────────────────────────────────────────────────────────────"
- "find ❯ 42"
- "~/work  main*                                Enter earlier   ↓ later   Esc done"
spans:
- {row: 6, column: 0, text: '42', color: '#292929', background: '#c5c8c6'}
- {row: 21, column: 0, text: ────────────────────────────────────────────────────────────────────────────────, color: '#868887'}
- {row: 22, column: 0, text: 'find ❯ ', color: '#68a0b3'}
- {row: 22, column: 9, text: ' ', background: '#c5c8c6'}
- {row: 23, column: 6, text: '  main*', color: '#68a0b3'}
- {row: 23, column: 45, text: Enter, color: '#68a0b3'}
- {row: 23, column: 50, text: ' earlier', color: '#868887'}
- {row: 23, column: 61, text: ↓, color: '#68a0b3'}
- {row: 23, column: 62, text: ' later', color: '#868887'}
- {row: 23, column: 71, text: Esc, color: '#68a0b3'}
- {row: 23, column: 74, text: ' done', color: '#868887'}
