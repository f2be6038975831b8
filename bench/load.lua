-- Posts the lines of a file in turn, and checks every answer. A line's SERIAL becomes a new number each time.
local bodies, ready, threads, sent = {}, {}, {}, 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  wrk.headers["Content-Type"] = "application/json"
  for line in io.lines(arguments[1]) do
    table.insert(bodies, line)
    ready[#bodies] = not line:find("SERIAL") and wrk.format("POST", nil, nil, line)
  end
end

function request()
  sent = sent + 1
  local place = sent % #bodies + 1
  return ready[place] or wrk.format("POST", nil, nil, (bodies[place]:gsub("SERIAL", os.time() .. "-" .. sent)))
end

function response(status, _, body)
  if status ~= 200 or body:find('"errors"', 1, true) or not body:find('"id":"', 1, true) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, failed)
end
