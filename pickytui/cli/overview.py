"""What `pickytui --help` says."""

from pickytui.config.presets import JOBS

OVERVIEW = f"""\
usage: pickytui [URL... | CRAWL | CONFIG] [options]     the dashboard
       pickytui COMMAND [options]

Look around
  pickytui                              choose a job, or open an old crawl
  pickytui example.com                  crawl it in the dashboard
  pickytui demo                         the same on a built-in web, offline
  pickytui crawl example.com            without the dashboard; again to resume
  pickytui ls                           the crawls in this folder

Check a site
  pickytui check example.com            broken links, for CI; or give a folder
  pickytui crawl example.com --preset audit
  pickytui report fixes                 what to mend, the worst first
  pickytui compare old.sqlite new.sqlite

Collect pages
  pickytui export -o pages.csv          or .jsonl, .xlsx, .parquet, .warc.gz
  pickytui export -o pages/             the main content, as Markdown
  pickytui search "exact phrase"        with --ranked, the best passages
  pickytui fetch example.com/page       one page, as Markdown

Follow changes
  pickytui watch example.com --every 6h
  pickytui recrawl                      ask every page once more
  pickytui diff example.com/prices      what changed, word by word

Ask and steer, from any terminal
  pickytui why example.com/page         why it was fetched or skipped
  status, pause, resume, stop, add, set, retry, drop, undo

Other commands
  mcp, serve, copy, robots, verify-bot, completion

Common options
  --preset JOB      {", ".join(JOBS)}
  --db FILE         the crawl's file or postgresql:// URL [<first host>.sqlite]
  --delay TIME      between requests to a host [1s]
  --max-pages N     stop after so many
  --exclude REGEX   skip URLs that match
  --render auto     run JavaScript where it pays

More: pickytui COMMAND --help, pickytui --help-all, or ? in the dashboard.
"""
