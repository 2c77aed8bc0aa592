# yaml-language-server: $schema=../workflows/schemas/config.schema.json
# Each app has any number of named runs. See README.md beside this file.
faces:
  example: {}
  # staff: {input: photos/staff, components: 50}
denoise:
  example: {}
cascade:
  example: {}
bearing:
  example: {}
cells:
  example: {}
recommend:
  example: {}
table:
  example: {}
monitor:
  example: {}
text:
  example: {}
