integration: library
openapi:
  url: library.yaml
  tools:
    adjust:
      create-book-books-post:
        name: add-book
        inputs:
          id: {required: false}
          shelf: {in: body, schema: {type: string}}
          notify: {in: query, schema: {type: boolean}}
          editions.isbn: {schema: {type: string}}
      add-cover:
        mediaType: multipart/form-data
        inputs:
          image: {schema: {type: string, format: binary}}
