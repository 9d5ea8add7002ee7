id_4:
  pov: "{\"class\":\"jaz.Zer\"}"
  other_key: "{\"x-class\":\"jaz.Zer\",\"a\":1}"
  nested: "[1,{\"data\":{\"class\":\"jaz.Zer\"}}]"
  escaped: "{\"class\":\"jaz\\u002eZer\"}"
