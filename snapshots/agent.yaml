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
- "❯ zip the logs with a password"
- "  I did not understand \"password\". That takes a language model, and none is set"
- "  up."
- "  1 archive, as in \"zip the src folder\""
- "  2 extract, as in \"extract photos.zip\""
- "────────────────────────────────────────────────────────────────────────────────"
- "❯"
- "~/work  main*                                         F1 help   Ctrl+J new line"
spans:
- {row: 16, column: 0, text: '❯ ', color: '#68a0b3'}
- {row: 16, column: 2, text: zip the logs with a password, bold: true}
- {row: 19, column: 2, text: '1 ', color: '#68a0b3'}
- {row: 20, column: 2, text: '2 ', color: '#68a0b3'}
- {row: 21, column: 0, text: ────────────────────────────────────────────────────────────────────────────────, color: '#868887'}
- {row: 22, column: 0, text: '❯ ', color: '#68a0b3'}
- {row: 22, column: 2, text: ' ', background: '#c5c8c6'}
- {row: 23, column: 6, text: '  main*', color: '#68a0b3'}
- {row: 23, column: 54, text: F1, color: '#68a0b3'}
- {row: 23, column: 56, text: ' help', color: '#868887'}
- {row: 23, column: 64, text: Ctrl+J, color: '#68a0b3'}
- {row: 23, column: 70, text: ' new line', color: '#868887'}
