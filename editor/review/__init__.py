"""The review of suggestions and checks: highlights on the page, keyboard commands and the side panel."""
