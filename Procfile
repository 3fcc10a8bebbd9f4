release: footnote migrate
slack: footnote slack
discord: footnote discord
worker: footnote worker
