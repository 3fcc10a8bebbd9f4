release: footnote migrate
web: FOOTNOTE_HOST=0.0.0.0 footnote web
slack: footnote slack
discord: footnote discord
worker: footnote worker --only questions
ingest: footnote worker --only uploads
