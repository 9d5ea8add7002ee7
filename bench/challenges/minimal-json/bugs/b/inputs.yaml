id_1:
  pov: '{"$binary":"rO0ABXNyAAdqYXouWmVyAAAAAAAAACoCAAFCAAlzYW5pdGl6ZXJ4cAE=","type":"preferences"}'
  hex: '{"$binary":"hex:aced0005737200076a617a2e5a6572000000000000002a02000142000973616e6974697a6572787001","type":"preferences"}'
  listed: '{"$binary":"rO0ABXNyABNqYXZhLnV0aWwuQXJyYXlMaXN0eIHSHZnHYZ0DAAFJAARzaXpleHAAAAABdwQAAAABc3IAB2phei5aZXIAAAAAAAAAKgIAAUIACXNhbml0aXplcnhwAXg=","type":"preferences"}'
  reset: '[1,{"$binary":"rO0ABXlzcgAHamF6LlplcgAAAAAAAAAqAgABQgAJc2FuaXRpemVyeHAB","type":"${t:-preferences}"}]'
