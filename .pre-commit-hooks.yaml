- id: pickytui
  name: Check the links in Markdown
  description: Tests links to files, folders, headings and images, as a forge shows them.
  entry: pickytui check . --markdown
  language: python
  # Deleting or renaming any file can break a link in another, so all are checked each time.
  pass_filenames: false
  always_run: true
