version: 1
size: {columns: 80, rows: 24}
rows:
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- ""
- "❯ write a poem about the sea"
- "  I cannot do that by myself. That takes a language model, and none is set up."
- "────────────────────────────────────────────────────────────────────────────────"
- "❯"
- "~/work  main*                                F1 help   F4 try   Ctrl+J new line"
spans:
- {row: 19, column: 0, text: '❯ ', color: '#68a0b3'}
- {row: 19, column: 2, text: write a poem about the sea, bold: true}
- {row: 21, column: 0, text: ────────────────────────────────────────────────────────────────────────────────, color: '#868887'}
- {row: 22, column: 0, text: '❯ ', color: '#68a0b3'}
- {row: 22, column: 2, text: ' ', background: '#c5c8c6'}
- {row: 23, column: 6, text: '  main*', color: '#68a0b3'}
- {row: 23, column: 45, text: F1, color: '#68a0b3'}
- {row: 23, column: 47, text: ' help', color: '#868887'}
- {row: 23, column: 55, text: F4, color: '#68a0b3'}
- {row: 23, column: 57, text: ' try', color: '#868887'}
- {row: 23, column: 64, text: Ctrl+J, color: '#68a0b3'}
- {row: 23, column: 70, text: ' new line', color: '#868887'}
