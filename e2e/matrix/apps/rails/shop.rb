require "logger"
require "rails"
require "active_record/railtie"

class Shop < Rails::Application
  config.root = __dir__
  config.eager_load = false
  config.logger = Logger.new(nil)
  config.secret_key_base = "unused"
end
Shop.initialize!

answer =
  case ARGV[0]
  when "postgresql", "mysql"
    ActiveRecord::Base.connection.select_value("SELECT current_user")
  when "redis"
    require "redis"
    Redis.new(url: ENV.fetch("REDIS_URL")).call("ACL", "WHOAMI")
  when "rabbitmq"
    require "bunny"
    Bunny.new.start.status
  end
puts "logged in: #{answer}"
