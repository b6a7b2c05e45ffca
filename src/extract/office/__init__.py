"""Word, Excel and PowerPoint files, their OpenDocument forms, RTF and EPUB."""
