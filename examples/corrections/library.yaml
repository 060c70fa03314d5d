# A description with the usual faults. library.spotlight.yaml corrects them.
openapi: 3.0.3
info: {title: Library, version: "1"}
servers: [{url: "https://library.example"}]
paths:
  /books:
    post:
      operationId: create_book_books_post
      summary: Add a book.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, title]
              properties:
                id: {type: integer, description: The server assigns it.}
                title: {type: string}
                editions:
                  type: array
                  items: {type: object, properties: {isbn: {type: integer}}}
  /covers:
    post:
      operationId: addCover
      summary: Upload a cover.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {caption: {type: string}, image: {type: string}}}
