"""Word-processor files and slides (DOCX, PPTX, ODT, ODP, RTF, DOC, PPT), and what their readers share."""
