-- conf.lua and main.lua share this one session.
return require("steplog").session("gems", 60, { seed = os.time() })
