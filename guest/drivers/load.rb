# load.rb GEM_HOME: requires each top file of the one gem that is installed there.
spec = Gem::Specification.load(Dir["#{ARGV[0]}/specifications/*.gemspec"].first) or abort "the gem was not installed"
$LOAD_PATH.unshift(*spec.full_require_paths)
files = spec.full_require_paths.flat_map { |folder| Dir["#{folder}/*.rb"] }
files = spec.full_require_paths.flat_map { |folder| Dir["#{folder}/*/*.rb"] } if files.empty?
errors = files.filter_map do |file|
  require file
  nil
rescue StandardError, ScriptError => error
  error
end
raise errors.first unless errors.empty?
