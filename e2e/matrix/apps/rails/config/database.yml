# Rails merges DATABASE_URL over this.
production:
  adapter: postgresql
  database: shop_production
